package syncer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/inspect"
	"github.com/volbridge/volbridge/syncer/internal/undelete"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// tellingTime is more than a running syncer takes to tell a namespace of a kept disk.
const tellingTime = 4 * time.Second

// UndeleteOptions names deleted claims in Objects, as pvc/NAME or by their volumes as pv/NAME.
// Without Host, it goes by what the syncer has told their namespace.
type UndeleteOptions struct {
	InspectOptions
	// All takes every deleted claim of the namespace.
	All bool
	// As, if set, is the name under which the one claim comes back.
	As string
	// Replace deletes a claim that has taken the name, and RestartPods the pods that hold that.
	Replace, RestartPods bool
	// Wait has each item finish only once its claim is Bound, which may take up to Timeout.
	Wait    bool
	Timeout time.Duration
}

// ValidateRequest reports what is wrong with Objects, All or As.
func (o UndeleteOptions) ValidateRequest() error {
	scope, err := o.scope()
	o.All = o.All || o.Selector != nil
	isOther := func(pair view.Pair) bool { return pair.Kind != view.Claim && pair.Kind != view.Volume }
	switch {
	case err != nil:
		return err
	case o.All && len(o.Objects) > 0:
		return errors.New("give names or --all, not both")
	case !o.All && len(scope.Named) == 0, slices.ContainsFunc(scope.Named, isOther):
		return errors.New("name deleted PVCs, as pvc/NAME, or their PVs, as pv/NAME")
	case o.As != "" && len(scope.Named) != 1:
		return errors.New("--as takes one PVC")
	case o.As != "" && len(validation.IsDNS1123Subdomain(o.As)) > 0:
		return fmt.Errorf("%q is not a valid name for a PVC", o.As)
	}
	return nil
}

// Undelete returns what makes deleted claims again, each on the disk that it had.
func Undelete(ctx context.Context, o UndeleteOptions) (*Repair, error) {
	return o.forKeptDisks(ctx, func(tenant *cluster.API, sight undelete.Sight, want view.Pair) (RepairItem, error) {
		kept, err := sight.Choose(want, time.Now())
		if err != nil {
			return RepairItem{}, err
		}
		job := undelete.NewJob(tenant, kept, cmp.Or(o.As, kept.Claim.Name))
		job.Replace, job.RestartPods = o.Replace, o.RestartPods
		item := itemFor(job)
		if item.apply = job.Begin; o.Wait {
			item.finish = o.inTime(job.Finish)
		}
		item.Effect, item.Blocked, err = job.Effect(ctx)
		return item, err
	})
}

// PruneKept is Prune for someone who has no way to the host. It reaches only the kept disks that are named.
func PruneKept(ctx context.Context, o UndeleteOptions) (*Repair, error) {
	return o.forKeptDisks(ctx, func(tenant *cluster.API, sight undelete.Sight, want view.Pair) (RepairItem, error) {
		job, isUnfinished := sight.UnfinishedPruning(tenant, want)
		if !isUnfinished {
			kept, err := sight.ChooseKept(want, time.Now())
			if err != nil {
				return RepairItem{}, err
			}
			job = undelete.Pruning(tenant, kept)
		}
		item := itemFor(job)
		item.pair.Key, item.apply = client.ObjectKeyFromObject(job.Disk.Claim), o.inTime(job.Prune)
		item.Effect = "DESTROYS the data on PV " + job.Claim.Spec.VolumeName + ", which was kept for an undelete, by way of a PVC that is created and deleted"
		if item.Blocked = job.Disk.Policy == disk.Retain; item.Blocked {
			item.Effect = "its reclaim policy is Retain; undelete it, set the policy of its PV to Delete, and delete it again"
		}
		return item, nil
	})
}

func itemFor(job undelete.Job) RepairItem {
	return RepairItem{
		pair: view.Pair{Kind: view.Claim, Key: client.ObjectKeyFromObject(job.Claim)},
		Size: resource.NewQuantity(job.Disk.Bytes, resource.BinarySI).String(), Created: job.Disk.Deleted,
	}
}

func (o UndeleteOptions) inTime(do func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		ctx, cancel := context.WithTimeoutCause(ctx, o.Timeout, fmt.Errorf("not done after %s", o.Timeout))
		defer cancel()
		return do(ctx)
	}
}

type keptDiskRepair func(*cluster.API, undelete.Sight, view.Pair) (RepairItem, error)

// forKeptDisks returns an item for each claim that is meant. One that is named and cannot be had fails them all.
func (o UndeleteOptions) forKeptDisks(ctx context.Context, repair keptDiskRepair) (r *Repair, err error) {
	if err := o.ValidateRequest(); err != nil {
		return nil, err
	}
	scope, _ := o.scope() // It has been validated.
	o.All = o.All || o.Selector != nil
	if o.Objects, o.Namespace = nil, scope.SoleNamespace(); o.All {
		o.Namespace = cmp.Or(scope.Namespace, scope.Home, metav1.NamespaceDefault)
	}
	err = o.inspect(ctx, func(inspector *inspect.Inspector) error {
		for started := time.Now(); ; time.Sleep(tellingTime / 8) {
			r, err = o.repairKept(ctx, inspector, scope.Named, repair)
			mayBeUntold := o.Host == nil && (errors.As(err, &undelete.NotKeptError{}) || err == nil && len(r.Items) == 0)
			if !mayBeUntold || time.Since(started) > tellingTime || ctx.Err() != nil {
				return err
			}
		}
	})
	return r, err
}

func (o UndeleteOptions) repairKept(ctx context.Context, inspector *inspect.Inspector, wants []view.Pair, repair keptDiskRepair) (*Repair, error) {
	leftovers, err := inspector.Leftovers(ctx)
	if err != nil {
		return nil, err
	}
	sight := undelete.Sight{Leftovers: leftovers}
	for _, claim := range inspector.Objects(view.Claim) {
		sight.Claims = append(sight.Claims, claim.(*corev1.PersistentVolumeClaim))
	}
	if o.All {
		wants = sight.Names(o.Selector)
	}
	r := &Repair{}
	for _, want := range wants {
		item, err := repair(inspector.Tenant(), sight, want)
		switch {
		case err != nil && !o.All:
			return nil, err
		case err != nil:
			item = RepairItem{pair: want, Effect: err.Error(), Blocked: true}
		case slices.ContainsFunc(r.Items, func(other RepairItem) bool { return other.pair == item.pair }):
			return nil, fmt.Errorf("two of these had the name %s; take one at a time", item.pair.Name())
		}
		r.Items = append(r.Items, item)
	}
	return r, nil
}
