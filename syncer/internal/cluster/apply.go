package cluster

import (
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// ErrStale says that a write found its object changed, made or gone since it was read. Deciding again mends it.
var ErrStale = errors.New("the object has changed since it was read")

// WriteError is a write that failed.
type WriteError struct {
	Write plan.Write
	Err   error
}

func (e *WriteError) Error() string {
	return fmt.Sprintf("%s %s: %v", e.Write.Verb, e.Write.Ref(), e.Err)
}

func (e *WriteError) Unwrap() error {
	return e.Err
}

// Applied is a write that the server took.
type Applied struct {
	plan.Write
	// Result is the object as the server now has it, or nil after a Delete.
	Result client.Object
	// Effective is false for a write that changed nothing, as when a server drops a field that it does not know.
	Effective bool
	// Undone says that the write was found not to hold. Reader.Overrides then tells in which fields.
	Undone bool
	// Change is set if the mirror learnt of the write from its answer, and so will pass over the watch's echo.
	Change *Change
}

// Apply makes writes in order, each on condition that its object is still the one that was read, at the same version.
// It calls done after each, and stops at the first failure, which is a *WriteError.
func (c *Clusters) Apply(ctx context.Context, writes []plan.Write, done func(Applied)) error {
	latest, undone := map[view.Ref]client.Object{}, false
	for _, write := range writes {
		ref := write.Ref()
		m := c.mirrorOf(ref)
		base, epoch := write.Before, m.currentEpoch()
		if written := latest[ref]; written != nil {
			base = written
		}
		result, err := c.gate(ctx, write, base, undone)
		if err != nil {
			return &WriteError{Write: write, Err: err}
		}
		applied := Applied{Write: write, Effective: true}
		if result != nil {
			applied.Result = m.trim(result)
			// The write that removes the last finalizer deletes the object, and is answered with its old version.
			applied.Effective = base == nil || result.GetResourceVersion() != base.GetResourceVersion() || result.GetDeletionTimestamp() != nil
			latest[ref], applied.Undone = applied.Result, c.overrideLog.note(write, base, applied.Result)
			if change, changed := m.wrote(applied.Result, epoch); changed {
				applied.Change = &change
			}
		}
		undone = undone || applied.Undone
		done(applied)
	}
	return nil
}
