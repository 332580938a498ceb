package e2e

import (
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// This file leaves objects as vCluster v0.36 does. It takes nothing from the product, so that a change there fails a test.

const vclusterMark = "vcluster.loft.sh/"

// markAsVClusters gives onHost the marks of a counterpart of the tenant's object.
func markAsVClusters(onHost client.Object, syncer *lab.Syncer, object client.Object) {
	labels := map[string]string{"managed-by": syncer.HostNamespace + "-x-" + syncer.Name}
	annotations := map[string]string{"object-name": object.GetName(), "object-uid": string(object.GetUID()), "object-host-name": onHost.GetName()}
	switch object.(type) {
	case *corev1.PersistentVolumeClaim:
		labels = map[string]string{"managed-by": syncer.Name, "namespace": object.GetNamespace()}
		annotations["object-namespace"], annotations["object-host-namespace"] = object.GetNamespace(), syncer.HostNamespace
		annotations["object-kind"] = "/v1, Kind=PersistentVolumeClaim"
	case *corev1.PersistentVolume:
		annotations["object-kind"] = "/v1, Kind=PersistentVolume"
	case *storagev1.StorageClass:
		annotations["object-kind"] = "storage.k8s.io/v1, Kind=StorageClass"
	}
	withMarks := func(own, marks map[string]string) map[string]string {
		all := map[string]string{}
		maps.Copy(all, own)
		for key, value := range marks {
			all[vclusterMark+key] = value
		}
		return all
	}
	onHost.SetLabels(withMarks(onHost.GetLabels(), labels))
	onHost.SetAnnotations(withMarks(onHost.GetAnnotations(), annotations))
}

// vclusterMarksOn returns those of the object's labels and annotations that are vCluster's.
func vclusterMarksOn(object client.Object) map[string]string {
	marks := map[string]string{}
	for kind, all := range map[string]map[string]string{"label ": object.GetLabels(), "annotation ": object.GetAnnotations()} {
		for key, value := range all {
			if strings.HasPrefix(key, vclusterMark) {
				marks[kind+key] = value
			}
		}
	}
	return marks
}

func isShielded(object client.Object) error {
	_, found := object.GetLabels()[lab.ShieldLabel]
	return same("has the label "+lab.ShieldLabel, found, true)
}

// vcluster stands in for a vCluster that syncs storage itself.
type vcluster struct {
	*world
	// service owns every host claim.
	service *corev1.Service
}

func (w *world) installVCluster() *corev1.Service {
	w.t.Helper()
	service := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: w.syncer.HostNamespace, Name: w.syncer.Name},
		Spec:       corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone},
	}
	w.host.create(service)
	return service
}

// sendClaim puts a tenant's claim on the host, and waits until the host has bound it.
func (v vcluster) sendClaim(claim *corev1.PersistentVolumeClaim, options ...manifest.ClaimOption) lab.Binding {
	v.t.Helper()
	b := lab.Binding{Claim: claim, HostClaim: v.syncer.HostClaim(claim)}
	b.HostClaim.Spec, b.HostClaim.Labels = *claim.Spec.DeepCopy(), claim.Labels
	for _, option := range options {
		option(b.HostClaim)
	}
	markAsVClusters(b.HostClaim, v.syncer, claim)
	b.HostClaim.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Service", Name: v.service.Name, UID: v.service.UID}}
	v.host.create(b.HostClaim)
	b.HostVolume = v.host.awaitVolume(b.HostClaim)
	if b.HostVolume.Spec.CSI != nil {
		v.writeData(b)
	}
	return b
}

// send puts a tenant's volume or class on the host.
func (v vcluster) send(object, onHost client.Object) {
	v.t.Helper()
	onHost.SetName(v.syncer.PrivateName(object.GetName()))
	markAsVClusters(onHost, v.syncer, object)
	v.host.create(onHost)
}

// bindWithFake serves a new claim as vCluster does with volume sync off.
func (v vcluster) bindWithFake(options ...manifest.ClaimOption) lab.Binding {
	v.t.Helper()
	b := v.sendClaim(v.claim("data", options...))
	b.Volume = volumeNamed(b.HostVolume.Name)
	b.Volume.Labels = map[string]string{lab.FakeVolumeLabel: "true"}
	b.Volume.Spec = corev1.PersistentVolumeSpec{
		PersistentVolumeSource:        corev1.PersistentVolumeSource{FlexVolume: &corev1.FlexPersistentVolumeSource{Driver: "fake"}},
		PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimDelete,
		StorageClassName:              b.HostVolume.Spec.StorageClassName,
		Capacity:                      b.Claim.Spec.Resources.Requests,
		AccessModes:                   b.Claim.Spec.AccessModes,
	}
	v.tenant.create(b.Volume)
	v.showBound(b)
	return b
}

// bindWithCopy serves a new claim as vCluster does with volume sync on.
func (v vcluster) bindWithCopy(name string, options ...manifest.ClaimOption) lab.Binding {
	v.t.Helper()
	b := v.sendClaim(v.claim(name, options...))
	b.Volume = volumeNamed(b.HostVolume.Name)
	b.Volume.Annotations = maps.Clone(b.HostVolume.Annotations)
	b.Volume.Annotations[vclusterMark+"host-pv"] = b.HostVolume.Name
	b.Volume.Spec = *b.HostVolume.Spec.DeepCopy()
	v.tenant.create(b.Volume)
	v.host.edit(b.HostVolume, func() {
		markAsVClusters(b.HostVolume, v.syncer, b.Volume)
		b.HostVolume.Labels = nil
	})
	v.showBound(b)
	return b
}

func (v vcluster) showBound(b lab.Binding) {
	v.t.Helper()
	v.tenant.edit(b.Volume, func() {
		b.Volume.Spec.ClaimRef = &corev1.ObjectReference{Kind: "PersistentVolumeClaim", Namespace: b.Claim.Namespace, Name: b.Claim.Name, UID: b.Claim.UID}
	})
	v.tenant.edit(b.Claim, func() {
		b.Claim.Spec.VolumeName = b.Volume.Name
		manifest.Annotated("pv.kubernetes.io/bind-completed", "yes")(b.Claim)
	})
	v.tenant.editStatus(b.Volume, func() { b.Volume.Status.Phase = corev1.VolumeBound })
	v.tenant.editStatus(b.Claim, func() { b.Claim.Status = b.HostClaim.Status })
}
