package volume

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// policy.keepDeleted.upTo works as a quota does. It holds new disks back, and never costs a kept one any of its time.

// excess is how things stand while more is kept than upTo allows.
type excess struct {
	Bytes int64
	// Until is when enough will have expired.
	Until time.Time
}

// gatherExcess counts the disks that are still promised. One that stays for another reason would never make room,
// and one that was deleted on the host is no doing of the tenant's.
func gatherExcess(v view.View, now time.Time) *excess {
	if v.KeepFor == 0 || v.KeepUpTo == 0 {
		return nil
	}
	var promised []disk.Disk
	var total int64
	for _, host := range findOwn(v, keptTerm) {
		d := disk.Classify(v.Names.Tenant, disk.Sight{Host: host, Record: v.Names.RecordOf(host), Readable: true})
		if d.Hold == disk.ForUndelete && !d.Record.Deleted.Unasked && d.IsPromised(v.KeepFor, now) {
			promised, total = append(promised, d), total+d.Bytes()
		}
	}
	if total <= v.KeepUpTo {
		return nil
	}
	slices.SortFunc(promised, func(a, b disk.Disk) int { return a.Deadline(v.KeepFor).Compare(b.Deadline(v.KeepFor)) })
	over := &excess{Bytes: total}
	for ; total > v.KeepUpTo; promised = promised[1:] {
		total, over.Until = total-promised[0].Bytes(), promised[0].Deadline(v.KeepFor)
	}
	return over
}

func (in claimPair) awaitRoom() plan.Plan {
	return plan.Plan{Due: in.Excess.Until}.Saying(plan.Stuck.Because(plan.KeptOverLimit,
		"The PVC gets no new disk while %s is kept for deleted PVCs, which is more than policy.keepDeleted.upTo (%s). There is room again at %s.",
		resource.NewQuantity(in.Excess.Bytes, resource.BinarySI), in.Settings.Policy.KeepDeleted.UpTo, in.Excess.Until.UTC().Format(time.RFC3339)).
		Mend("To make room sooner, have the host's administrator run `volbridge prune pvc/NAME -n NAMESPACE` for a kept disk that is not needed; `volbridge status` lists them."))
}
