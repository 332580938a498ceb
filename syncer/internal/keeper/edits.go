package keeper

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/translate"
)

// edit changes copies of a host volume and its record.
type edit func(*corev1.PersistentVolume, *translate.Record)

// hold has a volume say Retain, and keeps its own policy in the record.
func hold(host *corev1.PersistentVolume, record *translate.Record) {
	if host.Spec.PersistentVolumeReclaimPolicy != disk.Retain {
		host.Spec.PersistentVolumeReclaimPolicy, record.Held, record.Retain = disk.Retain, true, false
	}
}

func unhold(host *corev1.PersistentVolume, record *translate.Record) {
	if record.Held {
		host.Spec.PersistentVolumeReclaimPolicy, record.Held = disk.Delete, false
	}
}

// retain makes Retain the volume's own policy, and notes if the host had not chosen that.
func retain(host *corev1.PersistentVolume, record *translate.Record) {
	hold(host, record)
	record.Retain = record.Retain || record.Held
	record.Held, record.Discarded = false, time.Time{}
}

func forgetDeletion(_ *corev1.PersistentVolume, record *translate.Record) {
	record.Deleted, record.Discarded = nil, time.Time{}
}

func undiscard(_ *corev1.PersistentVolume, record *translate.Record) { record.Discarded = time.Time{} }

func (k Keeper) discard(_ *corev1.PersistentVolume, record *translate.Record) {
	if record.Discarded.IsZero() {
		record.Discarded = k.Now.UTC().Truncate(time.Second)
	}
}

// erase leaves the disk to the host. The record then says since when.
func (k Keeper) erase(host *corev1.PersistentVolume, record *translate.Record) {
	if record.Held || record.Deleted != nil {
		forgetDeletion(host, record)
	}
	record.Undo = nil
	unhold(host, record)
	k.discard(host, record)
}

// ReturnToDeletedClaim undoes the reservation for an undelete, so that the volume is Released again.
func ReturnToDeletedClaim(host *corev1.PersistentVolume, record *translate.Record) {
	if note := record.Deleted; note != nil && translate.Referent(host.Spec.ClaimRef).UID == "" {
		host.Spec.ClaimRef, record.LastClaim = note.HostClaim.ClaimRef(), note.Identity
	}
}
