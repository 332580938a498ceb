package syncer

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/repair"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Repair is what recover, prune, release or adopt would do. Nothing is written until Apply.
type Repair struct {
	Items []RepairItem
	// Notes tell of what could not be seen, and of what would undo the repair.
	Notes []string
}

// RepairItem is a repair's part for one object.
type RepairItem struct {
	// pair has the tenant's names.
	pair view.Pair
	// HostName, Size and Created describe the host object, where one is concerned.
	HostName, Size string
	Created        time.Time
	// Effect says what is done or, if the item is Blocked, why nothing can be.
	Effect  string
	Blocked bool

	apply, finish func(context.Context) error
}

// Finish waits for what Apply has only begun, if anything. Items may finish side by side, once all have been applied.
func (i RepairItem) Finish(ctx context.Context) error {
	if i.finish == nil {
		return nil
	}
	return i.finish(ctx)
}

// Apply carries out an item, after checking with the clusters that it still holds. Items must be applied in order.
func (i RepairItem) Apply(ctx context.Context) error {
	if i.Blocked {
		return errors.New(i.Effect)
	}
	return i.apply(ctx)
}

// Selection narrows a repair. The zero Selection is every orphan.
type Selection struct {
	// Namespace keeps only the claims of one namespace in the tenant.
	Namespace string
	// Objects are named as for kubectl, by the tenant's names: pvc/NAME, pv/NAME, sc/NAME or vs/NAME.
	Objects []string
	// Selector, if set, keeps only what had some labels in the tenant.
	Selector labels.Selector
	// Retained has a prune take the snapshots that were retained on purpose too, as for a backup.
	Retained bool
}

var errNamesAndSelector = errors.New("give names or --selector, not both")

// Validate reports an object that is not named as it must be.
func (s Selection) Validate() error {
	_, err := s.parse()
	return err
}

func (s Selection) parse() (repair.Selection, error) {
	parsed := repair.Selection{Namespace: s.Namespace, Selector: s.Selector, Retained: s.Retained}
	if s.Selector != nil && len(s.Objects) > 0 {
		return parsed, errNamesAndSelector
	}
	for _, text := range s.Objects {
		pair, err := kinds.Table().ParsePair(text)
		if err != nil {
			return repair.Selection{}, err
		}
		parsed.Named = append(parsed.Named, pair)
	}
	return parsed, nil
}

// load reaches both clusters and reads them once.
func (o Options) load(ctx context.Context) (*cluster.Clusters, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	dialCtx, cancel := o.connecting(ctx)
	defer cancel()
	clusters, err := o.withSnapshots().connect(dialCtx)
	if err != nil {
		return nil, err
	}
	return clusters, clusters.Load(ctx)
}

// withSnapshots has a repair see snapshots whatever the settings say: they may have been on before.
func (o Options) withSnapshots() Options {
	o.Settings.Sync.ToHost.VolumeSnapshots.Enabled = true
	return o
}

func repairItems(ctx context.Context, clusters *cluster.Clusters, decide repair.Repair, selection Selection, pullNeeds bool) ([]repair.Item, error) {
	parsed, err := selection.parse()
	if err != nil {
		return nil, err
	}
	return repair.Items(clusters.Kinds, clusters.Cached(ctx).View(), clusters.Pairs(), decide, parsed, pullNeeds)
}

func newRepair(clusters *cluster.Clusters, decide repair.Repair, items []repair.Item) *Repair {
	r := &Repair{}
	for _, item := range items {
		out := RepairItem{pair: item.Pair, Effect: item.Effect, Blocked: item.Blocked}
		if item.Host != nil {
			out.HostName = view.Pair{Key: client.ObjectKeyFromObject(item.Host)}.Name()
			out.Size, out.Created = item.Size, item.Host.GetCreationTimestamp().Time
		}
		out.apply = func(ctx context.Context) error { return repair.Apply(ctx, clusters, decide, item.Pair) }
		r.Items = append(r.Items, out)
	}
	return r
}
