package volume

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// isLoss reports whether the host keeps the disk because its host claim went without the tenant asking.
func (in volumePair) isLoss() bool { return in.IsUndeletable() && in.Record.Deleted.Unasked }

// recoverLoss undeletes such a claim. One that the tenant still has gets the disk back in place.
func (in volumePair) recoverLoss(v view.View) kind.Step {
	note, wanted := in.Record.Deleted, translate.Undeleted(in.deletedClaim(), in.Record.Deleted.Name)
	var step kind.Step
	switch present := v.Claim(view.Tenant, note.Key()); {
	case in.isAskedBack(v):
		return step
	case isRecreated(v, note.Key(), note.UID):
		return step // A restore on the host has given the claim another disk. This one stays kept.
	case present == nil:
		step = kind.Doing(plan.Plan{}.Create(view.Tenant, wanted, "recover the PVC"), in.Host, fmt.Sprintf("recreate PVC %s on it, and its namespace if need be", note.Key()))
		step.OnlyByName = note.Ephemeral
	case present.UID == note.UID && present.DeletionTimestamp == nil && present.Spec.VolumeName != "":
		again := present.DeepCopy()
		translate.AskBack(again, note.UID)
		step = kind.Doing(plan.Plan{}.Change(view.Tenant, present, again, "ask for the PVC's disk back"), in.Host, fmt.Sprintf("bind PVC %s to it again", note.Key()))
	default:
		step = kind.Blocked(in.Host, fmt.Sprintf("it was the disk of PVC %s, and another PVC has that name now; delete that first, or run `volbridge undelete pv/%s --as NEW-NAME`", note.Key(), in.Name))
	}
	if v.Claim(view.Tenant, note.Key()) == nil && len(findOwn(v, lossTerm(note.Identity))) > 1 {
		step.Doubt = "several kept disks have had a PVC of that name"
	}
	step.Alias = view.Pair{Kind: view.Claim, Key: note.Key()}
	step.Needs = []view.Pair{view.Named(view.Class, storagevolume.GetPersistentVolumeClaimClass(wanted))}
	return step
}

// isRecreated reports whether the host has a claim again for the tenant's claim with a UID.
func isRecreated(v view.View, key types.NamespacedName, uid types.UID) bool {
	host := v.Claim(view.Host, v.Names.HostKey(key))
	return host != nil && v.Names.RecordOf(host) != nil && v.Names.RecordOf(host).UID == uid
}

// isAskedBack reports whether any of the tenant's claims is undeleting the disk.
func (in volumePair) isAskedBack(v view.View) bool {
	for _, claim := range view.Find[*corev1.PersistentVolumeClaim](v, view.Tenant, view.Claim, namingTerm(in.Name)) {
		if in.isAskedBackBy(claim) {
			return true
		}
	}
	return false
}

// lossTerm finds the kept disks whose claims had one name, and went unasked.
func lossTerm(claim translate.Identity) string { return "loss " + claim.Key().String() }
