package keeper

import (
	"testing"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/translate"
)

// A syncer that saw the old Retain, and no request, would order the disk to be retained after all.
func TestRequestForDeleteStaysUntilTheMarkSaysSo(t *testing.T) {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{UID: "claim"}}
	translate.SetCustody(claim, &translate.Custody{Policy: disk.Retain, Revocable: true})
	served := disk.Disk{State: disk.Bound, Sight: disk.Sight{
		Host: &corev1.PersistentVolume{Spec: corev1.PersistentVolumeSpec{PersistentVolumeReclaimPolicy: disk.Retain}}, Record: &translate.Record{Held: true},
		HostClaim: claim, ClaimRecord: &translate.Record{PendingPolicy: snapshotv1.VolumeSnapshotContentDelete},
	}}
	k := Keeper{Names: translate.NewTranslator(translate.Tenant{Name: "vc", HostNamespace: "home"}), IsHost: true, EditsClaims: true}
	if got := translate.CustodyOf(k.ServePolicy(served, disk.Decision{}).Writes[0].After).Policy; got != disk.Delete {
		t.Errorf("after the first write the mark says %s, want Delete", got)
	}
}

// Someone else has deleted the host claim, and the controller is uninstalled before that has gone.
func TestClaimCanBeRecoveredThoughCustodyEndsMidway(t *testing.T) {
	names := translate.NewTranslator(translate.Tenant{Name: "vc", HostNamespace: "home"})
	going := disk.Disk{State: disk.Bound, Sight: disk.Sight{
		Host:      &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "disk"}, Spec: corev1.PersistentVolumeSpec{PersistentVolumeReclaimPolicy: disk.Retain}},
		Record:    &translate.Record{Identity: translate.Identity{Name: "disk"}, Held: true, InCustody: true, Undo: &translate.Undo{}},
		HostClaim: &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{DeletionTimestamp: &metav1.Time{}}},
	}}
	after := Keeper{Names: names, IsHost: true}.EndCustody(going, disk.Decision{}).Writes[0].After
	if record := names.RecordOf(after); record.Undo == nil || record.InCustody {
		t.Errorf("the record is %+v, want one with Undo that is not in custody", record)
	}
}
