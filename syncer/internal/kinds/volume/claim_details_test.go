package volume

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestCandidatesNameTheFieldThatFails(t *testing.T) {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "data"}}
	claim.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	for want, change := range map[string]func(*corev1.PersistentVolume){
		`its storageClassName is "slow", not "fast"`: func(v *corev1.PersistentVolume) { v.Spec.StorageClassName = "slow" },
		"its accessModes are []":                     func(v *corev1.PersistentVolume) { v.Spec.AccessModes = nil },
		"its volumeMode differs":                     func(v *corev1.PersistentVolume) { v.Spec.VolumeMode = new(corev1.PersistentVolumeBlock) },
		"it fits, so see `volbridge explain pv/v`":   func(*corev1.PersistentVolume) {},
		"it is Released, and its claimRef names shop/old": func(v *corev1.PersistentVolume) {
			v.Status.Phase, v.Spec.ClaimRef = corev1.VolumeReleased, &corev1.ObjectReference{Namespace: "shop", Name: "old"}
		},
	} {
		volume := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "v"}}
		volume.Spec.StorageClassName, volume.Spec.AccessModes = "fast", claim.Spec.AccessModes
		change(volume)
		if diff := cmp.Diff([]string{"PV v: " + want + "."}, candidatesFor(claim, "fast", []client.Object{volume})); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}
