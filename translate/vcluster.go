package translate

import (
	"maps"
	"slices"
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const (
	vclusterPrefix             = "vcluster.loft.sh/"
	vclusterManagedBy          = vclusterPrefix + "managed-by"
	vclusterNamespace          = vclusterPrefix + "namespace"
	vclusterObjectName         = vclusterPrefix + "object-name"
	vclusterObjectNamespace    = vclusterPrefix + "object-namespace"
	vclusterObjectUID          = vclusterPrefix + "object-uid"
	vclusterObjectKind         = vclusterPrefix + "object-kind"
	vclusterHostName           = vclusterPrefix + "object-host-name"
	vclusterHostNamespace      = vclusterPrefix + "object-host-namespace"
	vclusterManagedAnnotations = vclusterPrefix + "managed-annotations"
	vclusterManagedLabels      = vclusterPrefix + "managed-labels"

	// releaseLabel selects a vCluster's own objects on the host, so a tenant's value for it cannot cross.
	releaseLabel = "release"
)

// isMarkedByVCluster reports whether some vCluster's own syncer made a host object. Our claims have its label, but never its annotations.
func isMarkedByVCluster(host metav1.Object) bool {
	_, hasLabel := host.GetLabels()[vclusterManagedBy]
	_, isClaim := host.(*corev1.PersistentVolumeClaim)
	return hasLabel && (!isClaim || host.GetAnnotations()[vclusterObjectName] != "")
}

// vclusterRecord reads vCluster's marks as a record. The host's spec has to stand for the tenant's.
func (t Translator) vclusterRecord(host metav1.Object) *Record {
	annotations := host.GetAnnotations()
	if host.GetLabels()[vclusterManagedBy] != t.vclusterMarker(host) || annotations[vclusterObjectName] == "" {
		return nil
	}
	crossing, withheld := split(host)
	if release, found := host.GetLabels()[t.hostReleaseLabel()]; found {
		withheld.Labels = with(withheld.Labels, releaseLabel, release)
	}
	delete(withheld.Annotations, corev1.BetaStorageClassAnnotation)
	record := &Record{
		Identity: Identity{
			Namespace: annotations[vclusterObjectNamespace],
			Name:      annotations[vclusterObjectName],
			UID:       types.UID(annotations[vclusterObjectUID]),
		},
		Copied: Keys{
			Labels:      copiedByVCluster(crossing.Labels, annotations, vclusterManagedLabels),
			Annotations: copiedByVCluster(crossing.Annotations, annotations, vclusterManagedAnnotations),
		},
		Withheld:     withheld,
		Inherited:    true,
		FromVCluster: true,
	}
	switch host := host.(type) {
	case *corev1.PersistentVolumeClaim:
		record.Claim = &corev1.PersistentVolumeClaimSpec{
			AccessModes: host.Spec.AccessModes,
			Resources:   host.Spec.Resources,
			VolumeMode:  host.Spec.VolumeMode,
		}
	case *corev1.PersistentVolume:
		record.Volume = host.Spec.DeepCopy()
		record.Volume.ClaimRef = nil
	case *storagev1.StorageClass:
		record.Class = SourceOf(host)
	case *snapshotv1.VolumeSnapshot:
		record.Snapshot = host.Spec.DeepCopy()
		if claim := record.Snapshot.Source.PersistentVolumeClaimName; claim != nil {
			*claim = strings.TrimSuffix(*claim, "-x-"+record.Namespace+"-x-"+t.Name) // A name that was shortened stays the host's.
		}
	}
	return record
}

// copiedByVCluster returns the keys that came from the tenant: those that vCluster lists, or all where it lists none.
func copiedByVCluster(crossing, annotations map[string]string, list string) []string {
	keys := slices.Sorted(maps.Keys(crossing))
	if text, found := annotations[list]; found {
		listed := strings.Split(text, "\n")
		keys = slices.DeleteFunc(keys, func(key string) bool { return !slices.Contains(listed, key) })
	}
	return keys
}

func (t Translator) vclusterMarker(host metav1.Object) string {
	if host.GetNamespace() == "" {
		return t.Label()
	}
	return t.Name
}

func (t Translator) hostReleaseLabel() string {
	return Shorten(vclusterPrefix + "label-" + t.Name + "-x-" + digest(releaseLabel)[:10])
}

// removeVClusterMarks also removes vCluster's owner reference, through which an uninstall collects every claim.
func (t Translator) removeVClusterMarks(host metav1.Object) {
	isVClusters := func(key, _ string) bool { return strings.HasPrefix(key, vclusterPrefix) }
	maps.DeleteFunc(host.GetLabels(), isVClusters)
	maps.DeleteFunc(host.GetAnnotations(), isVClusters)
	host.SetOwnerReferences(nil)
}

// HandToVCluster replaces our marks on a paired host object with those that vCluster expects.
// It adds no owner reference: vCluster works without one, and an uninstall then keeps the data.
func (t Translator) HandToVCluster(host metav1.Object, record Record) {
	Forget(host)
	marks := Metadata{
		Labels: map[string]string{vclusterManagedBy: t.vclusterMarker(host)},
		Annotations: map[string]string{
			vclusterObjectName: record.Name,
			vclusterObjectUID:  string(record.UID),
			vclusterHostName:   host.GetName(),
		},
	}
	if host.GetNamespace() != "" {
		marks.Labels[vclusterNamespace] = record.Namespace
		marks.Annotations[vclusterObjectNamespace] = record.Namespace
		marks.Annotations[vclusterHostNamespace] = host.GetNamespace()
	}
	switch host.(type) {
	case *snapshotv1.VolumeSnapshot:
		marks.Annotations[vclusterObjectKind] = "snapshot.storage.k8s.io/v1, Kind=VolumeSnapshot"
	case *corev1.PersistentVolumeClaim:
		marks.Annotations[vclusterObjectKind] = "/v1, Kind=PersistentVolumeClaim"
	case *corev1.PersistentVolume:
		marks.Annotations[vclusterObjectKind] = "/v1, Kind=PersistentVolume"
	case *storagev1.StorageClass:
		marks.Annotations[vclusterObjectKind] = "storage.k8s.io/v1, Kind=StorageClass"
	}
	if len(record.Copied.Annotations) > 0 {
		marks.Annotations[vclusterManagedAnnotations] = strings.Join(record.Copied.Annotations, "\n")
	}
	if release, found := record.Withheld.Labels[releaseLabel]; found {
		marks.Labels[t.hostReleaseLabel()] = release
	}
	marks.overlay(host, Keys{})
}

// isMadeByVCluster reports whether vCluster made this tenant volume to stand for a host volume.
func isMadeByVCluster(volume *corev1.PersistentVolume) bool {
	flex := volume.Spec.FlexVolume
	return IsVClustersCopy(volume) ||
		flex != nil && flex.Driver == "fake" && volume.Labels[FakeVolumeLabel] == "true"
}
