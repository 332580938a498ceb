package disk_test

import (
	"testing"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/translate"
)

func TestWhatEachWriteNeeds(t *testing.T) {
	const bound, released = corev1.VolumeBound, corev1.VolumeReleased
	terminating := func(finalizers ...string) metav1.Object {
		claim := hostClaim(finalizers...)
		claim.DeletionTimestamp = new(metav1.NewTime(noon()))
		return claim
	}
	content := func(policy snapshotv1.DeletionPolicy) metav1.Object {
		return &snapshotv1.VolumeSnapshotContent{Spec: snapshotv1.VolumeSnapshotContentSpec{DeletionPolicy: policy}}
	}
	for name, test := range map[string]struct {
		before, after metav1.Object
		needs         string
	}{
		"delete a claim":                         {before: hostClaim(), needs: "any"},
		"delete one that our finalizer holds":    {before: hostClaim(translate.Finalizer), needs: "none"},
		"let a Terminating claim go":             {terminating(translate.RetainFinalizer), terminating(), "any"},
		"take our finalizer off a live one":      {hostClaim(translate.Finalizer), hostClaim(), "none"},
		"set Retain":                             {volume(released, disk.Delete), volume(released, disk.Retain), "none"},
		"set Delete on a Bound volume":           {volume(bound, disk.Retain), volume(bound, disk.Delete), "any"},
		"set Delete on an Available one":         {pointedAt(nil, volume(corev1.VolumeAvailable, disk.Retain)), pointedAt(nil, volume(corev1.VolumeAvailable, disk.Delete)), "any"},
		"set Delete on a Released one":           {volume(released, disk.Retain), volume(released, disk.Delete), "destroying"},
		"set Recycle on it":                      {volume(released, disk.Retain), volume(released, corev1.PersistentVolumeReclaimRecycle), "destroying"},
		"free it and set Delete":                 {volume(released, disk.Retain), pointedAt(nil, volume(released, disk.Delete)), "destroying"},
		"point a Delete volume at an old claim":  {pointedAt(nil, volume(bound, disk.Delete)), volume(bound, disk.Delete), "destroying"},
		"delete a volume that says Delete":       {before: volume(released, disk.Delete), needs: "destroying"},
		"delete one that says Retain":            {before: volume(released, disk.Retain), needs: "any"},
		"delete a snapshot":                      {before: &snapshotv1.VolumeSnapshot{}, needs: "any"},
		"set Delete on a content":                {content("Retain"), content("Delete"), "any"},
		"delete a class":                         {before: &storagev1.StorageClass{}, needs: "none"},
		"delete a kind that nobody has heard of": {before: &corev1.Namespace{}, needs: "any"},
	} {
		destroying := givenUp()
		destroying.Objects = []types.UID{test.before.GetUID()}
		keeping := destroying
		keeping.Policy = disk.Retain
		needs := "more than there is"
		switch {
		case disk.Permit{}.Allows(test.before, test.after):
			needs = "none"
		case disk.Decide(keeping).Permit.Allows(test.before, test.after):
			needs = "any"
		case disk.Decide(destroying).Permit.Allows(test.before, test.after):
			needs = "destroying"
		}
		if needs != test.needs {
			t.Errorf("%s: the permit that it needs is %s, want %s", name, needs, test.needs)
		}
	}
}
