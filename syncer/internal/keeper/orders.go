package keeper

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Where the host controller has custody of a disk, a syncer or a command decides what only the tenant can tell, and
// leaves the result on the host claim as an order. The controller adds what only the host can tell, and does the writing.

// StandsBack reports whether a disk is the host controller's to look after, and this keeper is another.
func (k Keeper) StandsBack(d disk.Disk) bool { return !k.IsHost && d.InCustody() }

// Order returns the write that asks the host controller to delete a host claim or snapshot.
func Order(host client.Object, order *translate.Order, decision disk.Decision, why string) plan.Plan {
	ordered := host.DeepCopyObject().(client.Object)
	translate.SetOrder(ordered, order)
	return plan.Plan{}.Change(view.Host, host, ordered, why).Permitted(decision.Permit)
}

func (k Keeper) orderFor(fate disk.Fate, note *translate.DeletedClaim) *translate.Order {
	var keepFor time.Duration
	if note != nil {
		keepFor = cmp.Or(k.KeepFor, longest)
	}
	switch fate {
	case disk.NoData, disk.LeftToHost, disk.Destroyed, disk.Kept:
		return translate.NewOrder(translate.DeleteData, keepFor)
	case disk.Retained:
		return translate.NewOrder(translate.RetainData, keepFor)
	case disk.Deferred:
		// The controller cannot see what needs the data in the tenant, so that gets as long as the host allows.
		return translate.NewOrder(translate.DeleteData, longest)
	case disk.Untouched:
		if k.Passes {
			return translate.NewOrder(translate.PassData, 0)
		}
	}
	return translate.NewOrder(translate.KeepData, 0)
}

// longest is more than any host keeps.
const longest = 100 * 365 * 24 * time.Hour

// Obey returns the host controller's writes for an order on a claim. facts is what the host tells of the disk.
// The order can give the data up, or have it retained, and can have it kept for no longer than KeepFor.
func (k Keeper) Obey(claim *corev1.PersistentVolumeClaim, d disk.Disk, order translate.Order, facts disk.Facts) plan.Plan {
	var note *translate.DeletedClaim
	switch order.Data {
	case translate.RetainData:
		facts.Policy = disk.Retain
		fallthrough
	case translate.DeleteData:
		facts.Asked, facts.Promised = true, order.KeepFor.Duration > 0
		if facts.Promised && facts.HasData {
			note = d.ClaimRecord.UndoOf(claim).Deleted(d.ClaimRecord.Identity, translate.IdentityOf(claim), k.Now, min(order.KeepFor.Duration, k.KeepFor))
			note.ReplacedBy = order.ReplacedBy
		}
	case translate.PassData:
	default:
		if facts.HasData {
			note = k.lossOf(d)
		}
	}
	return k.LetGo(claim, d, disk.Decide(facts), note, "delete the PVC, as its virtual cluster has asked")
}

// lossOf returns the note for a claim that goes unasked. An undelete that never came to an end keeps the one that it has.
func (k Keeper) lossOf(d disk.Disk) *translate.DeletedClaim {
	if d.Record != nil && d.Record.Deleted != nil && d.Record.Deleted.UID != d.ClaimRecord.UID {
		return d.Record.Deleted
	}
	note := d.ClaimRecord.UndoOf(d.HostClaim).Deleted(d.ClaimRecord.Identity, translate.IdentityOf(d.HostClaim), k.Now, 0)
	note.Unasked = true
	return note
}

// AwaitingHost is the verdict on something that only the host controller can do. what completes "The host controller has yet to".
func AwaitingHost(what string) plan.Verdict {
	return plan.Working.Because(plan.WaitForHostController, "The host controller has yet to %s.", what).
		Mend("If this lasts, ask the host's administrator whether `volbridge host` runs. After uninstalling that, they must run `volbridge host release`.")
}
