// Package chaos plays a seeded tenant against a syncer while faults strike, and checks that no data is lost.
package chaos

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// Settings are what the workload's syncer must run with.
const Settings = manifest.VolumeSyncSettings

const (
	burstLength = 6
	// maxClaims keeps the cost of a check the same however long the run.
	maxClaims = 24
)

// Workload is a tenant's use of one namespace, and what it may expect of both clusters.
// The syncer serves nothing else. Its methods must not be called concurrently.
type Workload struct {
	// Done counts the actions by name.
	Done map[string]int
	// FilesChecked counts the times that a disk was found to hold the right file.
	FilesChecked int

	syncer    *lab.Syncer
	namespace string
	random    *rand.Rand
	sides     []proxiedSide

	live, deleted, retained []*claim
	// regretted are the live claims that were last deleted in order to be undeleted.
	regretted []*claim
	// freeNames belonged to claims that have gone.
	freeNames []string
	serial    int
}

// claim is the model of one claim.
type claim struct {
	// manifest and, for a static claim, volume are what the tenant would apply.
	manifest *corev1.PersistentVolumeClaim
	volume   *corev1.PersistentVolume
	// binding is as it was first seen, and nil until then.
	binding *lab.Binding
	// file is what the disk holds. Only a clone's has any at first.
	file   string
	retain bool
	// source says that a clone of it is on its way.
	source bool
}

// NewWorkload returns a workload for a namespace that exists. The same seed gives the same actions.
func NewWorkload(syncer *lab.Syncer, namespace string, seed uint64) *Workload {
	return &Workload{Done: map[string]int{}, syncer: syncer, namespace: namespace, random: rand.New(rand.NewPCG(seed, 0))}
}

// Burst does a few things in the tenant, and waits for none. The last makes a claim, so the syncer is left with work.
func (w *Workload) Burst(ctx context.Context) error {
	actions := w.actions()
	for done := 1; done < burstLength; {
		switch err := w.do(ctx, actions[w.random.IntN(len(actions))]); {
		case err == nil:
			done++
		case !errors.Is(err, errNoSubject):
			return err
		}
	}
	return w.do(ctx, w.creation())
}

// thinOut deletes claims until few enough are left. They have all been seen Bound.
func (w *Workload) thinOut(ctx context.Context) error {
	for len(w.live) > maxClaims {
		if err := w.do(ctx, w.deletion()); err != nil {
			return err
		}
	}
	return nil
}

func (w *Workload) do(ctx context.Context, a action) error {
	if err := a.do(ctx); err != nil {
		return fmt.Errorf("%s: %w", a.name, err)
	}
	w.Done[a.name]++
	return nil
}

var errNoSubject = errors.New("no claim is fit for it")

func (w *Workload) pick(fit func(*claim) bool) (*claim, error) {
	candidates := slices.DeleteFunc(slices.Clone(w.live), func(c *claim) bool { return !fit(c) })
	if len(candidates) == 0 {
		return nil, errNoSubject
	}
	return candidates[w.random.IntN(len(candidates))], nil
}

// nextName uses names again, because a new claim must never get the disk of an earlier one.
func (w *Workload) nextName() string {
	if len(w.freeNames) > 0 && w.random.IntN(2) == 0 {
		name := w.freeNames[0]
		w.freeNames = w.freeNames[1:]
		return name
	}
	w.serial++
	return fmt.Sprintf("data-%d", w.serial)
}
