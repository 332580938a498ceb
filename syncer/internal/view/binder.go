package view

import "sync/atomic"

// Binder is our guess at whether the tenant runs Kubernetes' volume binder. It decides only who binds a claim first,
// so a wrong guess costs a wait, or a moment in which the claim says Lost. It changes without waking any pair.
type Binder struct {
	runs atomic.Bool
}

// Guess replaces the guess.
func (b *Binder) Guess(runs bool) { b.runs.Store(runs) }

// Runs returns the guess.
func (b *Binder) Runs() bool { return b.runs.Load() }
