package engine_test

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// bind models one pass of Kubernetes' volume binder.
func (a *api) bind(side view.Side) {
	for _, volume := range a.volumes(side) {
		edit(a, side, volume, func(volume *corev1.PersistentVolume) { a.bindVolume(side, volume) })
	}
	for _, claim := range a.claims(side) {
		volume := a.volume(side, claim.Spec.VolumeName)
		switch completed := metav1.HasAnnotation(claim.ObjectMeta, storagevolume.AnnBindCompleted); {
		case completed && (volume == nil || volume.Spec.ClaimRef != nil && volume.Spec.ClaimRef.UID != claim.UID):
			edit(a, side, claim, func(claim *corev1.PersistentVolumeClaim) {
				claim.Status.Phase, claim.Status.Capacity, claim.Status.AccessModes = corev1.ClaimLost, nil, nil
			})
			continue
		case completed:
		case claim.Spec.VolumeName == "":
			volume, _ = storagevolume.FindMatchingVolume(claim, a.volumes(side), nil, nil, false, true)
		case volume == nil || storagevolume.IsVolumeBoundToClaim(volume, claim):
		case volume.Spec.ClaimRef != nil || volume.DeletionTimestamp != nil || volume.Spec.StorageClassName != storagevolume.GetPersistentVolumeClaimClass(claim):
			volume = nil
		}
		if volume != nil {
			a.bindPair(side, volume, claim)
		}
	}
}

func (a *api) bindVolume(side view.Side, volume *corev1.PersistentVolume) {
	ref := translate.Referent(volume.Spec.ClaimRef)
	switch claim := a.claim(side, ref.Key()); {
	case ref.UID == "":
		volume.Status.Phase = corev1.VolumeAvailable
	case claim == nil || claim.UID != ref.UID:
		volume.Status.Phase = corev1.VolumeReleased
	case claim.Spec.VolumeName == "":
	case claim.Spec.VolumeName == volume.Name:
		volume.Status.Phase = corev1.VolumeBound
	case metav1.HasAnnotation(volume.ObjectMeta, storagevolume.AnnDynamicallyProvisioned) && volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete:
		volume.Status.Phase = corev1.VolumeReleased
	case metav1.HasAnnotation(volume.ObjectMeta, storagevolume.AnnBoundByController):
		volume.Spec.ClaimRef, volume.Status.Phase = nil, corev1.VolumeAvailable
		delete(volume.Annotations, storagevolume.AnnBoundByController)
	default:
		volume.Spec.ClaimRef.UID, volume.Status.Phase = "", corev1.VolumeAvailable
	}
}

func (a *api) bindPair(side view.Side, volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) {
	edit(a, side, volume, func(volume *corev1.PersistentVolume) {
		if !storagevolume.IsVolumeBoundToClaim(volume, claim) {
			metav1.SetMetaDataAnnotation(&volume.ObjectMeta, storagevolume.AnnBoundByController, "yes")
		}
		volume.Spec.ClaimRef, volume.Status.Phase = translate.IdentityOf(claim).ClaimRef(), corev1.VolumeBound
	})
	edit(a, side, claim, func(claim *corev1.PersistentVolumeClaim) {
		claim.Spec.VolumeName = volume.Name
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, storagevolume.AnnBindCompleted, "yes")
		if claim.Status.Phase != corev1.ClaimBound {
			claim.Status.Capacity = volume.Spec.Capacity
		}
		claim.Status.Phase, claim.Status.AccessModes = corev1.ClaimBound, volume.Spec.AccessModes
	})
}

// protect models the controllers that lift Kubernetes' own finalizers.
func (a *api) protect(side view.Side, pods []corev1.Pod) {
	lift := func(obj client.Object, finalizer string) {
		edit(a, side, obj, func(obj client.Object) { controllerutil.RemoveFinalizer(obj, finalizer) })
	}
	for _, claim := range a.claims(side) {
		if claim.DeletionTimestamp != nil && !inUse(pods, claim) {
			lift(claim, claimProtection)
		}
	}
	for _, volume := range a.volumes(side) {
		if volume.DeletionTimestamp != nil && volume.Status.Phase != corev1.VolumeBound {
			lift(volume, volumeProtection)
		}
	}
}

func inUse(pods []corev1.Pod, claim *corev1.PersistentVolumeClaim) bool {
	uses := func(pod corev1.Pod) bool { return pod.Spec.Volumes[0].PersistentVolumeClaim.ClaimName == claim.Name }
	return claim.Namespace == namespace && slices.ContainsFunc(pods, uses)
}

// provision models the host's storage driver. It returns the volumes whose disks it destroyed.
func (a *api) provision() (destroyed []*corev1.PersistentVolume) {
	for _, volume := range a.volumes(view.Host) {
		// The phase alone decides, though it may lag behind the claimRef.
		if volume.Status.Phase == corev1.VolumeReleased && volume.Spec.PersistentVolumeReclaimPolicy == destroy && volume.DeletionTimestamp == nil {
			a.delete(view.Host, volume)
			edit(a, view.Host, volume, func(volume *corev1.PersistentVolume) {
				controllerutil.RemoveFinalizer(volume, storagevolume.PVDeletionProtectionFinalizer)
			})
			destroyed = append(destroyed, volume)
		}
	}
	for _, claim := range a.claims(view.Host) {
		class := a.class(view.Host, storagevolume.GetPersistentVolumeClaimClass(claim))
		if volume := a.volume(view.Host, claim.Spec.VolumeName); volume != nil && claim.Status.Phase == corev1.ClaimBound {
			a.resize(volume, claim)
		} else if claim.Spec.VolumeName == "" && claim.DeletionTimestamp == nil && class != nil && class.Provisioner == driver {
			volume := newVolume("pvc-"+string(claim.UID), class.Name, *class.ReclaimPolicy)
			volume.Annotations = map[string]string{storagevolume.AnnDynamicallyProvisioned: driver}
			volume.Spec.Capacity, volume.Spec.ClaimRef = claim.Spec.Resources.Requests, translate.IdentityOf(claim).ClaimRef()
			if class.Name == sharedClass {
				volume.Spec.PersistentVolumeSource = corev1.PersistentVolumeSource{NFS: &corev1.NFSVolumeSource{Server: "files", Path: directoryFor(claim)}}
			}
			// The driver finishes with a directory before it makes that again.
			if !slices.ContainsFunc(a.volumes(view.Host), func(old *corev1.PersistentVolume) bool {
				return storageOf(old) == storageOf(volume) && a.isGivenUp(old)
			}) {
				_ = a.create(view.Host, volume) // It is there already if the binder is behind.
			}
		}
	}
	return destroyed
}

func (a *api) resize(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) {
	if request := claim.Spec.Resources.Requests; request.Storage().Cmp(*claim.Status.Capacity.Storage()) > 0 {
		edit(a, view.Host, volume, func(volume *corev1.PersistentVolume) { volume.Spec.Capacity = request })
		edit(a, view.Host, claim, func(claim *corev1.PersistentVolumeClaim) { claim.Status.Capacity = request })
	}
}
