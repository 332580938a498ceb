package snapshot

import (
	"slices"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/volbridge/volbridge/syncer/internal/kinds/readonly"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

const classSetting = "sync.fromHost.volumeSnapshotClasses"

// classChoice is how a snapshot's class is served on the host.
type classChoice struct {
	// HostName is nil where the host has to choose.
	HostName *string
	// Policy is set for a class of the tenant's own.
	Policy   snapshotv1.DeletionPolicy
	Obstacle plan.Verdict
}

// chooseClass is the fence for snapshot classes: only an offered one is named to the host. hostClaim may be nil.
func chooseClass(v view.View, snapshot *snapshotv1.VolumeSnapshot, hostClaim *corev1.PersistentVolumeClaim) classChoice {
	name := classOf(snapshot)
	if name == "" && hostClaim != nil {
		name = defaultClass(v, driverOf(v, hostClaim))
	}
	if name == "" {
		if hostClaim == nil || !v.Access[readonly.SnapshotClass].Read && !v.Catalogue(readonly.SnapshotClass).Restricted() {
			return classChoice{}
		}
		return classChoice{Obstacle: plan.Stuck.Because(plan.NoDefaultClass, "The snapshot names no class, and the virtual cluster has no default for the PVC's driver.").
			Mend("Set spec.volumeSnapshotClassName to one from `kubectl get volumesnapshotclass`; %s offers them.", classSetting)}
	}
	if own := classNamed(v, view.Tenant, name); own != nil && !translate.IsOffer(own) {
		if hostName := servedBy(v, own); hostName != "" {
			return classChoice{HostName: &hostName, Policy: own.DeletionPolicy}
		}
		return classChoice{Obstacle: plan.Stuck.Because(plan.ClassNotFound, "VolumeSnapshotClass %q is the virtual cluster's own, and no offered class has its driver and parameters.", name).
			Mend("Copy both from one of the host's in `kubectl get volumesnapshotclass`; %s offers them.", classSetting)}
	}
	if hostName, _ := readonly.SnapshotClassUnder(v, name); hostName != "" {
		return classChoice{HostName: &hostName}
	}
	return classChoice{Obstacle: plan.Stuck.Because(plan.ClassNotFound, "The host cluster offers no VolumeSnapshotClass %q.", name).
		Mend("Use one of the host's from `kubectl get volumesnapshotclass`; %s offers them.", classSetting)}
}

// servedBy returns the offered class that takes the same snapshots as one of the tenant's own, or "".
// Backup tools copy an offered class under a new name, to give it another deletion policy.
func servedBy(v view.View, own *snapshotv1.VolumeSnapshotClass) string {
	namesake, _ := readonly.SnapshotClassUnder(v, own.Name)
	if !v.Access[readonly.SnapshotClass].Read {
		// With nothing to compare, a class goes by its name, or is a copy of the only one that is offered.
		if mapped := v.Catalogue(readonly.SnapshotClass).MappedNames(); namesake == "" && len(mapped) == 1 && len(own.Parameters) == 0 {
			namesake, _ = readonly.SnapshotClassUnder(v, mapped[0])
		}
		return namesake
	}
	alike := slices.DeleteFunc(readonly.OfferedSnapshotClasses(v, own.Driver), func(host *snapshotv1.VolumeSnapshotClass) bool {
		return !translate.RepeatsParameters(own.Parameters, host.Name, host.Parameters)
	})
	// One with the same policy needs no change to the host's content, which we may lack the right for.
	for _, isBest := range []func(*snapshotv1.VolumeSnapshotClass) bool{
		func(host *snapshotv1.VolumeSnapshotClass) bool { return host.Name == namesake },
		func(host *snapshotv1.VolumeSnapshotClass) bool { return host.DeletionPolicy == own.DeletionPolicy },
		func(*snapshotv1.VolumeSnapshotClass) bool { return true },
	} {
		if i := slices.IndexFunc(alike, isBest); i >= 0 {
			return alike[i].Name
		}
	}
	return ""
}

// defaultClass returns the tenant's name for a driver's default class, or "": the tenant's own, else the host's if that is offered.
func defaultClass(v view.View, driver string) string {
	fits := func(class *snapshotv1.VolumeSnapshotClass) bool { return driver == "" || class.Driver == driver }
	for _, class := range view.Find[*snapshotv1.VolumeSnapshotClass](v, view.Tenant, readonly.SnapshotClass, readonly.DefaultTerm) {
		if fits(class) && !translate.IsOffer(class) {
			return class.Name
		}
	}
	for _, class := range view.Find[*snapshotv1.VolumeSnapshotClass](v, view.Host, readonly.SnapshotClass, readonly.DefaultTerm) {
		if fits(class) && v.IsOffered(readonly.SnapshotClass, class.Name) {
			return readonly.SnapshotClassName(v.Env, class.Name)
		}
	}
	return ""
}

// driverOf returns the CSI driver of a host claim's disk, or "" if that cannot be seen.
func driverOf(v view.View, hostClaim *corev1.PersistentVolumeClaim) string {
	if volume := v.Volume(view.Host, hostClaim.Spec.VolumeName); volume != nil && volume.Spec.CSI != nil {
		return volume.Spec.CSI.Driver
	}
	return hostClaim.Annotations[storagevolume.AnnStorageProvisioner]
}

// hostClassName returns the tenant's name for the class that the host's snapshot has, or nil.
func (in Input) hostClassName() *string {
	if classOf(in.Host) == "" {
		return nil
	}
	return new(readonly.SnapshotClassName(in.Env, classOf(in.Host)))
}

func classOf(snapshot *snapshotv1.VolumeSnapshot) string {
	return ptr.Deref(snapshot.Spec.VolumeSnapshotClassName, "")
}

func classNamed(v view.View, side view.Side, name string) *snapshotv1.VolumeSnapshotClass {
	return view.Get[*snapshotv1.VolumeSnapshotClass](v, side, readonly.SnapshotClass, types.NamespacedName{Name: name})
}
