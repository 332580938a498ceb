package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/duration"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/report"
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
	// Until is absent if the disk is kept with no end, as while policy.keepDeleted is off.
	Until time.Time `json:"until,omitzero"`
	// DeletedOnHost says that no one in the tenant deleted the claim.
	DeletedOnHost bool `json:"deletedOnHost,omitempty"`
}

// Leftovers returns the data that waits on the host for missing claims in scope.
func (i *Inspector) Leftovers(ctx context.Context) ([]kind.Leftover, error) {
	assessments, err := i.source.look(ctx, i.scope)
	if err != nil {
		return nil, err
	}
	if _, err := i.source.leftovers(); err != nil {
		return nil, err
	}
	leftovers := i.leftovers()
	for _, s := range assessments {
		if leftover := s.Leftover(); leftover != nil && !leftover.IsKept() && !leftover.IsLeaked() {
			leftovers = append(leftovers, *leftover)
		}
	}
	return leftovers, nil
}

// Objects returns the tenant's objects of a kind, as the last look saw those in scope.
func (i *Inspector) Objects(of view.Kind) []client.Object {
	return slices.DeleteFunc(i.source.seen().All(view.Collection{Side: view.Tenant, Kind: of}), func(obj client.Object) bool {
		return i.scope.Namespace != "" && obj.GetNamespace() != i.scope.Namespace
	})
}

// namesakes returns what tells of the kept disks that have had a claim's name. It reads each namespace's ledger once.
func (i *Inspector) namesakes(ctx context.Context) func(view.Pair) []string {
	ledgers := map[string][]kind.Leftover{}
	return func(pair view.Pair) (details []string) {
		if pair.Kind != view.Claim || i.Tenant() == nil {
			return nil
		}
		if _, isRead := ledgers[pair.Key.Namespace]; !isRead {
			ledgers[pair.Key.Namespace], _ = report.ReadLedger(ctx, i.Tenant(), pair.Key.Namespace) // It is only a hint.
		}
		for _, l := range ledgers[pair.Key.Namespace] {
			if l.IsKept() && l.Claim.Name == pair.Key.Name {
				details = append(details, fmt.Sprintf("A PVC of this name was deleted %s ago, and its disk of %s is kept. `volbridge undelete pv/%s -n %s --replace` puts it in this one's place.",
					duration.HumanDuration(max(time.Since(l.Deleted), 0)), sizeOf(l.Bytes), l.Claim.Spec.VolumeName, l.Claim.Namespace))
			}
		}
		return details
	}
}

// Tenant returns the way to the tenant.
func (i *Inspector) Tenant() *cluster.API { return i.source.seen().Tenant }

// leftovers returns those of the last look that are in scope, and that no assessment tells of.
func (i *Inspector) leftovers() []kind.Leftover {
	if len(i.scope.Named) > 0 || len(i.scope.Kinds) > 0 && !i.scope.asksFor(view.Claim) && !i.scope.asksFor(view.Volume) {
		return nil
	}
	leftovers, _ := i.source.leftovers() // The caveats tell of that.
	leftovers = slices.DeleteFunc(leftovers, func(l kind.Leftover) bool {
		return i.scope.Namespace != "" && l.Claim.Namespace != i.scope.Namespace || i.scope.Selector != nil && !i.scope.Selector.Matches(labels.Set(l.Claim.Labels))
	})
	for n := range leftovers {
		leftovers[n].HostNamespace = cmp.Or(leftovers[n].HostNamespace, i.source.seen().Names.HostNamespace)
	}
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
			Class: storagevolume.GetPersistentVolumeClaimClass(l.Claim), ReclaimPolicy: l.Policy, Deleted: l.Deleted, Until: l.Until, DeletedOnHost: l.Unasked,
		})
	}
}

func (p *printer) keptSection(kept []keptEntry, now time.Time) {
	if len(kept) == 0 {
		return
	}
	rows := p.header("NAMESPACE", "NAME", "VOLUME", "SIZE", "RECLAIM", "DELETED", "TIME LEFT")
	for _, k := range kept {
		left := "no end: policy.keepDeleted is off"
		deleted := duration.HumanDuration(max(now.Sub(k.Deleted), 0)) + " ago"
		if k.DeletedOnHost {
			left, deleted = "no end", deleted+", on the host"
		}
		if !k.Until.IsZero() {
			left = duration.HumanDuration(max(k.Until.Sub(now), 0))
		}
		rows = append(rows, row{cells: []string{k.Namespace, "pvc/" + k.Name, k.Volume, k.Size, string(k.ReclaimPolicy), deleted, left}})
	}
	p.around("Deleted PVCs whose disks are kept, which `volbridge undelete` brings back:")
	p.table(rows)
	p.around("")
}
