package readonly

import (
	"slices"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds/crds"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// The kinds that the decisions of other kinds read.
const (
	AttributesClass = view.AttributesClass
	SnapshotClass   = view.SnapshotClass
)

// AttributesClassSetting offers the host's attributes classes.
const AttributesClassSetting = "sync.fromHost.volumeAttributesClasses"

// DefaultTerm finds the snapshot classes that are marked as a default, on either side. In the tenant they include our offers.
const DefaultTerm = "default"

const defaultSnapshotClassAnnotation = "snapshot.storage.kubernetes.io/is-default-class"

// AttributesClasses describes VolumeAttributesClasses.
func AttributesClasses() *kind.Description {
	standIn := translate.StandInClass()
	return shown[*storagev1.VolumeAttributesClass]{
		frozen: func(host *storagev1.VolumeAttributesClass) *storagev1.VolumeAttributesClass {
			return &storagev1.VolumeAttributesClass{DriverName: host.DriverName, Parameters: translate.ShownParameters(host.Name, host.Parameters)}
		},
		// Kubernetes refuses an attributes class with no parameters.
		standIn: &storagev1.VolumeAttributesClass{ObjectMeta: standIn.ObjectMeta, DriverName: standInDriver(), Parameters: standIn.Labels},
	}.describe(kind.Description{
		Object: &storagev1.VolumeAttributesClass{}, List: &storagev1.VolumeAttributesClassList{},
		Group: storagev1.GroupName, Resource: "volumeattributesclasses", Beta: true, Word: "attributesclass", Short: "vac",
		Switch: func(s config.Settings) (string, config.Mode) {
			return AttributesClassSetting, modeOf(s.Sync.FromHost.VolumeAttributesClasses)
		},
	})
}

// SnapshotClasses describes VolumeSnapshotClasses.
func SnapshotClasses() *kind.Description {
	return shown[*snapshotv1.VolumeSnapshotClass]{
		frozen: func(*snapshotv1.VolumeSnapshotClass) *snapshotv1.VolumeSnapshotClass {
			return &snapshotv1.VolumeSnapshotClass{}
		},
		follow: func(offer, host *snapshotv1.VolumeSnapshotClass) map[string]string {
			offer.Driver, offer.DeletionPolicy, offer.Parameters = host.Driver, host.DeletionPolicy, translate.ShownParameters(host.Name, host.Parameters)
			if !IsDefaultSnapshotClass(host) {
				return nil
			}
			return map[string]string{defaultSnapshotClassAnnotation: "true"}
		},
		standIn: &snapshotv1.VolumeSnapshotClass{
			ObjectMeta: translate.StandInClass().ObjectMeta, Driver: standInDriver(), DeletionPolicy: snapshotv1.VolumeSnapshotContentDelete,
		},
	}.describe(kind.Description{
		Object: &snapshotv1.VolumeSnapshotClass{}, List: &snapshotv1.VolumeSnapshotClassList{}, CRD: crds.Manifest("volumesnapshotclasses"),
		Group: snapshotv1.GroupName, Resource: "volumesnapshotclasses", Word: "snapshotclass", Short: "vsclass",
		Switch: func(s config.Settings) (string, config.Mode) {
			classes := s.Sync.FromHost.VolumeSnapshotClasses
			if classes.Enabled == config.ModeAuto && !s.Sync.ToHost.VolumeSnapshots.Enabled {
				classes.Enabled = config.ModeOff
			}
			return "sync.fromHost.volumeSnapshotClasses", modeOf(classes)
		},
		Terms: snapshotClassTerms,
	})
}

// modeOf takes a selector as asking for the kind outright: where we may not read labels it picks none, which needs a warning.
func modeOf(classes config.AutoSwitch) config.Mode {
	if selector := classes.Selector; classes.Enabled == config.ModeAuto && len(selector.MatchLabels)+len(selector.MatchExpressions) > 0 {
		return config.ModeOn
	}
	return classes.Enabled
}

// standInDriver is the driver that a stand-in volume names. Backup tools look for a snapshot class by it.
func standInDriver() string {
	return translate.NewCopy(&corev1.PersistentVolume{}, "").Spec.CSI.Driver
}

// IsDefaultSnapshotClass reports whether a snapshot class is the default for its driver.
func IsDefaultSnapshotClass(class client.Object) bool {
	return class.GetAnnotations()[defaultSnapshotClassAnnotation] == "true"
}

func driverTerm(driver string) string { return "driver " + driver }

func snapshotClassTerms(_ *view.Env, side view.Side, class client.Object) (terms []string) {
	if IsDefaultSnapshotClass(class) {
		terms = append(terms, DefaultTerm)
	}
	if side == view.Host {
		terms = append(terms, driverTerm(class.(*snapshotv1.VolumeSnapshotClass).Driver))
	}
	return terms
}

// offerUnder is view.OfferUnder for a kind that the settings can turn off, or the host can lack.
func offerUnder[T client.Object](v view.View, kind view.Kind, tenantName string) (hostName string, class T) {
	if offer := view.OfferUnder[T](v, kind, tenantName); offer != nil && v.Serves(view.Host, kind) {
		return offer.HostName, offer.Class
	}
	return "", class
}

// SnapshotClassUnder returns the host's snapshot class that the tenant reaches by a name. hostName is "" if none is
// offered under it. class is nil where we may not read the host's.
func SnapshotClassUnder(v view.View, tenantName string) (hostName string, class *snapshotv1.VolumeSnapshotClass) {
	return offerUnder[*snapshotv1.VolumeSnapshotClass](v, SnapshotClass, tenantName)
}

// OfferedSnapshotClasses returns the host's snapshot classes for a driver that the tenant may use, in order of name.
func OfferedSnapshotClasses(v view.View, driver string) []*snapshotv1.VolumeSnapshotClass {
	return slices.DeleteFunc(view.Find[*snapshotv1.VolumeSnapshotClass](v, view.Host, SnapshotClass, driverTerm(driver)),
		func(host *snapshotv1.VolumeSnapshotClass) bool { return !v.IsOffered(SnapshotClass, host.Name) })
}

// SnapshotClassName returns the tenant's name for a snapshot class of the host's, offered or not.
func SnapshotClassName(env *view.Env, hostName string) string {
	return env.Catalogue(SnapshotClass).TenantName(hostName)
}

// AttributesClassUnder returns the name of the host's attributes class that the tenant reaches by a name, or "".
func AttributesClassUnder(v view.View, tenantName string) string {
	hostName, _ := offerUnder[client.Object](v, AttributesClass, tenantName)
	return hostName
}

// AttributesClassName returns the tenant's name for an attributes class of the host's. The one that a host claim has
// keeps the name by which it was asked for, whatever the mappings have come to say. hostClaim may be nil.
func AttributesClassName(env *view.Env, hostClaim *corev1.PersistentVolumeClaim, hostName *string) *string {
	switch {
	case hostName == nil:
		return nil
	case hostClaim != nil && ptr.Equal(hostName, hostClaim.Spec.VolumeAttributesClassName):
		return translate.AttributesClassOf(hostClaim)
	}
	return new(env.Catalogue(AttributesClass).TenantName(*hostName))
}
