package syncer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/transfer"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// TransferRequest says which claims' disks are moved or copied, and under which names.
type TransferRequest struct {
	Selection
	All             bool
	As, ToNamespace string
	IsCopy          bool
}

// Validate reports what is wrong with a request.
func (r TransferRequest) Validate() error {
	_, err := r.parse()
	return err
}

func (r TransferRequest) parse() (transfer.Request, error) {
	request := transfer.Request{Namespace: r.Namespace, Selector: r.Selector, As: r.As, ToNamespace: r.ToNamespace, IsCopy: r.IsCopy}
	selection, err := r.Selection.parse()
	r.All = r.All || r.Selector != nil
	switch {
	case err != nil:
		return request, err
	case r.All && len(r.Objects) > 0:
		return request, errors.New("give names or --all, not both")
	case !r.All && len(r.Objects) == 0, slices.ContainsFunc(selection.Named, func(pair view.Pair) bool { return pair.Kind != view.Claim }):
		return request, errors.New("name PVCs, as pvc/NAME, or give --all or --selector")
	case r.As != "" && len(r.Objects) != 1:
		return request, errors.New("--as takes one PVC")
	case r.As != "" && len(validation.IsDNS1123Subdomain(r.As)) > 0:
		return request, fmt.Errorf("%q is not a valid name for a PVC", r.As)
	case r.All && r.ToNamespace != "" && r.Namespace == "":
		return request, errors.New("--to-namespace with --all needs -n: it takes one namespace")
	}
	for _, namespace := range []string{r.Namespace, r.ToNamespace} {
		if namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0 {
			return request, fmt.Errorf("%q is not a valid namespace", namespace)
		}
	}
	for _, pair := range selection.Named {
		request.Named = append(request.Named, types.NamespacedName{Namespace: cmp.Or(pair.Key.Namespace, r.Namespace, metav1.NamespaceDefault), Name: pair.Key.Name})
	}
	return request, nil
}

// Transfer is a move or a copy that has been checked. Its items are only for showing: Run carries out all of them together.
type Transfer struct {
	Repair
	// Run returns once every target is Bound, with the outcome of each item. tell is given a line for each piece of progress.
	Run func(ctx context.Context, tell func(string)) []error
}

// PlanTransfer returns what gives the source's disks, or copies of them, to the target. The two may be one virtual cluster.
func PlanTransfer(ctx context.Context, source, target Options, r TransferRequest) (*Transfer, error) {
	request, err := r.parse()
	if err != nil {
		return nil, err
	}
	if request.Target, err = target.loadTarget(ctx); err != nil {
		return nil, fmt.Errorf("the target, %s in host namespace %s: %w", target.Name, target.HostNamespace, err)
	}
	var notes []string
	if request.Source = request.Target; source.Name != target.Name || source.HostNamespace != target.HostNamespace {
		if request.Source, notes, err = source.loadSource(ctx, r.IsCopy); err != nil {
			return nil, fmt.Errorf("the source, %s in host namespace %s: %w", source.Name, source.HostNamespace, err)
		}
	}
	planned, err := transfer.Plan(ctx, request)
	if err != nil {
		return nil, err
	}
	t := &Transfer{Repair: Repair{Notes: append(notes, planned.Notes...)}, Run: planned.Run}
	for _, d := range planned.Disks {
		t.Items = append(t.Items, RepairItem{
			pair: view.Pair{Kind: view.Claim, Key: d.From.Key()}, HostName: d.FromHost.Key().String(),
			Size: d.Volume.Spec.Capacity.Storage().String(), Created: d.Volume.CreationTimestamp.Time,
			Effect: strings.TrimSuffix(cmp.Or(d.Obstacle, d.Effect), "."), Blocked: d.Obstacle != "",
		})
	}
	return t, nil
}

// loadTarget needs a syncer that runs, since that is what binds the target's claims.
func (o Options) loadTarget(ctx context.Context) (*cluster.Clusters, error) {
	clusters, err := o.load(ctx)
	if err != nil {
		return nil, err
	}
	hasHadSyncer, err := refuseNeighbour(ctx, clusters)
	if err != nil {
		return nil, err
	}
	switch leadership, err := refuseSecondControlPlane(ctx, clusters); {
	case err != nil:
		return nil, err
	case leadership.Leader == "" && (leadership.Vacancy != "" || !hasHadSyncer): // A syncer may have no right to a Lease.
		return nil, errors.New("no syncer runs for it; start that first")
	case !clusters.Settings.Sync.ToHost.PersistentVolumeClaims.Enabled:
		return nil, errors.New("its syncer has sync.toHost.persistentVolumeClaims off")
	case !clusters.SyncsClaims() || !clusters.Access[view.Volume].Read:
		return nil, errors.New("this needs the permissions of the host's administrator")
	}
	return clusters, nil
}

// loadSource does without a tenant that is paused or gone, as when a virtual cluster is renamed.
func (o Options) loadSource(ctx context.Context, isCopy bool) (clusters *cluster.Clusters, notes []string, err error) {
	clusters, tenantErr, err := o.loadForPrune(ctx)
	switch {
	case err != nil:
		return nil, nil, err
	case tenantErr == nil:
		if _, err = refuseNeighbour(ctx, clusters); err == nil {
			_, err = refuseSecondControlPlane(ctx, clusters)
		}
		return clusters, nil, err
	case !errors.Is(tenantErr, errPaused) && (clusters.Leases().ReadLeadership(ctx).Leader != "" || refuseLivingTenant(ctx, clusters, tenantErr) != nil):
		return nil, nil, tenantErr
	case !isCopy:
		notes = []string{"the source is paused or gone, so its PVCs are not deleted there, and are Lost if it comes back"}
	}
	return clusters, notes, nil
}
