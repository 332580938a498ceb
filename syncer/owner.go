package syncer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/election"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// A command is given its two kubeconfigs apart, so nothing but these checks says that they belong together.

const notOnRecord = "the virtual cluster that was given is not the control plane on record"

var errStranger = errors.New(notOnRecord)

// loadOwn is load, for a command that must not be given another virtual cluster's kubeconfig.
func (o Options) loadOwn(ctx context.Context) (*cluster.Clusters, error) {
	clusters, err := o.load(ctx)
	if err == nil {
		_, err = refuseNeighbour(ctx, clusters)
	}
	return clusters, err
}

// refuseNeighbour fails on a control plane that shows signs of being synced under other names, and none of being under ours.
// It reports whether there is such a sign. A new datastore has neither.
func refuseNeighbour(ctx context.Context, clusters *cluster.Clusters) (isKnown bool, err error) {
	isKnown, other, err := clusters.Leases().Acquaintance(ctx)
	if err != nil || isKnown || isOnRecord(clusters) {
		return true, err
	}
	sign := "it has the Lease kube-system/" + other
	if other == "" {
		claims := clusters.All(view.Collection{Side: view.Tenant, Kind: view.Claim})
		i := slices.IndexFunc(claims, func(obj client.Object) bool {
			return plan.HasFinalizer(obj) && obj.(*corev1.PersistentVolumeClaim).Status.Phase == corev1.ClaimBound
		})
		if i < 0 || !hasRecords(clusters) {
			return false, nil
		}
		sign = "its PVC " + client.ObjectKeyFromObject(claims[i]).String() + " is Bound to a disk of other names"
	}
	return false, fmt.Errorf("%w for %s in host namespace %s: %s. Nothing was changed. Check its kubeconfig, --name and --host-namespace",
		errStranger, clusters.Names.Name, clusters.Names.HostNamespace, sign)
}

func hasRecords(clusters *cluster.Clusters) bool {
	return slices.ContainsFunc(clusters.All(view.Collection{Side: view.Host, Kind: view.Claim}), func(host client.Object) bool { return clusters.Names.RecordOf(host) != nil })
}

// isOnRecord reports whether any of the host's records was made for this control plane, or for an object that it has.
func isOnRecord(clusters *cluster.Clusters) bool {
	if clusters.Tenant == nil {
		return false
	}
	tenant := clusters.Cached(context.Background()).View()
	for _, d := range clusters.Kinds.Ranked() {
		for _, host := range clusters.All(view.Collection{Side: view.Host, Kind: d.Kind()}) {
			record := clusters.Names.RecordOf(host)
			if record == nil {
				continue
			}
			paired := tenant.Object(view.Tenant, view.Pair{Kind: d.Kind(), Key: record.Key()})
			if paired != nil && paired.GetUID() == record.UID || record.ControlPlane != "" && record.ControlPlane == clusters.Names.ControlPlane {
				return true
			}
		}
	}
	return false
}

// refuseSecondControlPlane keeps a command from changing the host for a control plane that does not own the data.
func refuseSecondControlPlane(ctx context.Context, clusters *cluster.Clusters) (election.Leadership, error) {
	leadership, err := clusters.Leases().Examine(ctx)
	if err == nil && leadership.Standing == election.Excluded {
		err = fmt.Errorf("%w, so nothing was changed. Check the virtual cluster's kubeconfig; `volbridge handover` moves the data to the control plane that it leads to", election.ErrExcluded)
	}
	return leadership, err
}

// confirmation returns the item that ends the doubt after a takeover which nobody ordered, if there is one.
func confirmation(leases election.Leases, leadership election.Leadership) []RepairItem {
	if leadership.Standing != election.Owner || leadership.TakenOver.IsZero() {
		return nil
	}
	return []RepairItem{{
		pair: view.Named("Lease", leases.HostKey().Name), apply: leases.ConfirmTakeover,
		Effect: "note that the control plane which had the data before is gone for good, so that this one may delete what that made",
	}}
}
