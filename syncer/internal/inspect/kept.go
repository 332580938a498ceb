package inspect

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/duration"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// keptEntry is a deleted claim that can be undeleted.
type keptEntry struct {
	Namespace     string                               `json:"namespace"`
	Name          string                               `json:"name"`
	Volume        string                               `json:"volume"`
	Size          string                               `json:"size"`
	Class         string                               `json:"class,omitempty"`
	ReclaimPolicy corev1.PersistentVolumeReclaimPolicy `json:"reclaimPolicy"`
	Deleted       time.Time                            `json:"deleted"`
	// Until is absent while policy.keepDeleted is off.
	Until time.Time `json:"until,omitzero"`
}

// Leftovers returns the data that waits on the host for missing claims in scope.
func (i *Inspector) Leftovers(ctx context.Context) ([]kind.Leftover, error) {
	standings, err := i.source.look(ctx, i.scope)
	if err != nil {
		return nil, err
	}
	leftovers := i.leftovers()
	for _, s := range standings {
		if leftover := s.Leftover(); leftover != nil && !leftover.IsKept() && !leftover.IsLeaked() {
			leftovers = append(leftovers, *leftover)
		}
	}
	return leftovers, nil
}

// Tenant returns the way to the tenant.
func (i *Inspector) Tenant() *cluster.API { return i.source.seen().Tenant }

// leftovers returns those of the last look that are in scope, and that no standing tells of.
func (i *Inspector) leftovers() []kind.Leftover {
	if len(i.scope.Named) > 0 || len(i.scope.Kinds) > 0 && !i.scope.asksFor(view.Claim) && !i.scope.asksFor(view.Volume) {
		return nil
	}
	leftovers := slices.DeleteFunc(i.source.leftovers(), func(l kind.Leftover) bool { return i.scope.Namespace != "" && l.Claim.Namespace != i.scope.Namespace })
	slices.SortFunc(leftovers, func(a, b kind.Leftover) int {
		return cmp.Or(cmp.Compare(a.Claim.Namespace, b.Claim.Namespace), cmp.Compare(a.Claim.Name, b.Claim.Name), a.Deleted.Compare(b.Deleted))
	})
	return leftovers
}

func (i *Inspector) addLeftovers(status *Status) {
	for _, l := range i.leftovers() {
		if !l.IsKept() {
			orphan := entry{identity: identify(i.kinds, view.Pair{Kind: view.Claim, Key: client.ObjectKeyFromObject(l.Claim)}), Size: sizeOf(l.Bytes), Verdict: reported(l.Verdict())}
			if status.Totals.States[orphan.Verdict.State]++; l.IsLeaked() {
				status.Items = append(status.Items, orphan)
			} else {
				status.Orphans = append(status.Orphans, orphan)
			}
			continue
		}
		status.Totals.Kept++
		status.Kept = append(status.Kept, keptEntry{
			Namespace: l.Claim.Namespace, Name: l.Claim.Name, Volume: l.Claim.Spec.VolumeName, Size: sizeOf(l.Bytes),
			Class: storagevolume.GetPersistentVolumeClaimClass(l.Claim), ReclaimPolicy: l.Policy, Deleted: l.Deleted, Until: l.Until,
		})
	}
}

func (p *printer) keptSection(kept []keptEntry, now time.Time) {
	if len(kept) == 0 {
		return
	}
	rows := []row{{cells: []string{"NAMESPACE", "NAME", "VOLUME", "SIZE", "RECLAIM", "DELETED", "TIME LEFT"}}}
	for _, k := range kept {
		left := "no end: policy.keepDeleted is off"
		if !k.Until.IsZero() {
			left = duration.HumanDuration(max(k.Until.Sub(now), 0))
		}
		rows = append(rows, row{cells: []string{k.Namespace, "pvc/" + k.Name, k.Volume, k.Size, string(k.ReclaimPolicy), duration.HumanDuration(max(now.Sub(k.Deleted), 0)) + " ago", left}})
	}
	p.line("Deleted PVCs whose disks are kept, which `volbridge undelete` brings back:")
	p.table(rows, nil)
	p.line("")
}
