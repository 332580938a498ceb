// Package transfer moves and copies disks to other claims, on the rights of the host's administrator.
//
// Both end in an orphan of the target's, which is then recovered like any other. They keep no state of their own: each round
// reads the clusters and takes the next step that these call for, so a second run finishes what the first began.
package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/keeper"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/repair"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

const (
	workers = 16
	// movesAtOnce keeps the time short for which any one disk has no claim.
	movesAtOnce = 64
	// Rounds slow down while nothing happens.
	shortestPause, longestPause = 100 * time.Millisecond, 2 * time.Second
	// patience is how long a wait lasts before it is told of.
	patience = 10 * time.Second
)

// Request says which disks go where.
type Request struct {
	// Source has no tenant if that is paused or gone. Target may be the same.
	Source, Target *cluster.Clusters
	// Named are the source's claims. Without any, it is all of Namespace, or with "" of every namespace.
	Named     []types.NamespacedName
	Namespace string
	// Selector, if set, narrows that.
	Selector labels.Selector
	// As and ToNamespace, if set, are the target's name and namespace.
	As, ToNamespace string
	IsCopy          bool
}

// Transfer is a Request that has been checked.
type Transfer struct {
	Request
	Disks []*Disk
	// Notes tell of what is left behind.
	Notes []string

	// source and target write to those clusters.
	source, target *cluster.Clusters
	copying
}

// Disk is one claim's part in a Transfer.
type Disk struct {
	// From is the source's claim, and FromHost its host claim, which may have gone.
	From, FromHost translate.Identity
	Volume         *corev1.PersistentVolume
	// Claim is the target's. It has a UID if it exists already, and has no disk.
	Claim *corev1.PersistentVolumeClaim
	// Effect says what is done, and Obstacle why nothing can be.
	Effect, Obstacle string

	policy    corev1.PersistentVolumeReclaimPolicy
	placement translate.Placement
	// hasBegun says that an earlier run has passed the point of no return.
	hasBegun bool
	// snapshotClass and node are for a copy.
	snapshotClass, node string
}

// To is the name of the target's claim.
func (d *Disk) To() types.NamespacedName { return client.ObjectKeyFromObject(d.Claim) }

func (d *Disk) isInPlace() bool { return d.Claim.UID != "" }

// step is what one round does for a disk. The zero step says that all is done.
type step struct {
	// The writes, in order. Those after giving are made only if that has held. inTarget also has the other writes to the host.
	giving, inSource, inTarget plan.Plan
	recovers                   bool
	awaits                     string
	// isBehind says that the wait is only for another disk.
	isBehind bool
	failure  error
}

func doing(p plan.Plan) step { return step{inTarget: p} }

func awaiting(format string, args ...any) step { return step{awaits: fmt.Sprintf(format, args...)} }

func (s step) acts() bool {
	return s.giving.HasWrites() || s.inTarget.HasWrites() || s.inSource.HasWrites() || s.recovers
}

func (s step) isOver() bool { return !s.acts() && s.awaits == "" && s.failure == nil }

func (t *Transfer) keeper() keeper.Keeper {
	return keeper.Keeper{Names: t.Target.Names, KeepFor: t.Target.KeepFor, Now: time.Now()}
}

func (t *Transfer) isWithinOneTenant() bool { return t.Source.Names.Tenant == t.Target.Names.Tenant }

// Run returns once every target is Bound, with the outcome for each disk. tell is given a line for each piece of progress.
func (t *Transfer) Run(ctx context.Context, tell func(string)) (outcomes []error) {
	steps := map[*Disk]step{}
	for _, d := range t.Disks {
		steps[d] = step{awaits: "its turn had not come", isBehind: true}
	}
	cause := t.run(ctx, steps, tell)
	for _, d := range t.Disks {
		if last := steps[d]; last.failure != nil || last.isOver() {
			outcomes = append(outcomes, last.failure)
		} else {
			outcomes = append(outcomes, fmt.Errorf("%w: %s", cause, cmp.Or(last.awaits, "it was under way")))
		}
	}
	return outcomes
}

// run leaves each disk's last step in steps, and returns why it has given up on any.
func (t *Transfer) run(ctx context.Context, steps map[*Disk]step, tell func(string)) error {
	left := slices.Clone(t.Disks)
	for pause, told := shortestPause, time.Now(); len(left) > 0; {
		started := time.Now()
		s, err := t.look(ctx)
		if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		// Most of the servers' time is left to those that we wait for.
		courtesy := 3 * time.Since(started)
		next, active := t.nextMove, left[:min(len(left), movesAtOnce)]
		if t.IsCopy {
			next, active = t.copyRound(s, tell), left
		}
		if pause = min(pause*5/4, longestPause); t.round(ctx, active, steps, func(d *Disk) step { return next(s, d) }) {
			pause = shortestPause
		}
		if t.IsCopy && !t.isCut && slices.ContainsFunc(left, func(d *Disk) bool { return steps[d].failure != nil }) {
			return errors.New("not all snapshots could be taken")
		}
		left = slices.DeleteFunc(left, func(d *Disk) bool {
			if steps[d].isOver() {
				tell(fmt.Sprintf("PVC %s is Bound.", d.To()))
				told = time.Now()
			}
			return steps[d].isOver() || steps[d].failure != nil
		})
		if i := slices.IndexFunc(left, func(d *Disk) bool { return steps[d].awaits != "" && !steps[d].isBehind }); i >= 0 && time.Since(told) > patience {
			tell(fmt.Sprintf("%d of %d are left. PVC %s waits: %s", len(left), len(t.Disks), left[i].To(), steps[left[i]].awaits))
			told = time.Now()
		}
		select {
		case <-ctx.Done():
		case <-time.After(max(pause, courtesy)):
		}
	}
	return nil
}

// round takes one step for each disk, side by side.
func (t *Transfer) round(ctx context.Context, disks []*Disk, steps map[*Disk]step, next func(*Disk) step) (hasActed bool) {
	taken := make([]step, len(disks))
	inParallel(disks, func(i int, d *Disk) {
		taken[i] = next(d)
		switch err := t.take(ctx, d, taken[i]); {
		case isOverQuota(err):
			taken[i] = awaiting("%v", err) // The quota may have yet to notice that the source's claim has gone.
		case err != nil && !errors.Is(err, cluster.ErrStale) && ctx.Err() == nil:
			taken[i].failure = err
		}
	})
	for i, d := range disks {
		steps[d] = taken[i]
	}
	return slices.ContainsFunc(taken, step.acts)
}

func (t *Transfer) take(ctx context.Context, d *Disk, s step) error {
	isUndone := false
	apply := func(clusters *cluster.Clusters, p plan.Plan) error {
		return clusters.Apply(ctx, p.Writes, func(applied cluster.Applied) { isUndone = isUndone || applied.Undone })
	}
	if err := apply(t.target, s.giving); err != nil || isUndone {
		return err // The next round sees what the host's admission has left of it.
	}
	if err := apply(t.source, s.inSource); err != nil {
		return err
	}
	if err := apply(t.target, s.inTarget); err != nil || !s.recovers {
		return err
	}
	return repair.Apply(ctx, t.Target, repair.Recover, view.Pair{Kind: view.Claim, Key: d.To()})
}

func inParallel(disks []*Disk, do func(int, *Disk)) {
	var group errgroup.Group
	group.SetLimit(workers)
	for i, d := range disks {
		group.Go(func() error { do(i, d); return nil })
	}
	_ = group.Wait() // None fails.
}

func isOverQuota(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), "exceeded quota")
}
