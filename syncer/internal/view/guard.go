package view

import "sync/atomic"

// Guard tells whether the admission policy is in force that keeps claims Bound while their volumes are replaced.
// It changes without waking any pair, so a plan that waits for it must ask to be checked again.
type Guard struct {
	state atomic.Pointer[GuardState]
}

// GuardState is what is known of the policy. In the zero value it has not been asked for.
type GuardState struct {
	InForce bool
	// Failure is why it could not be put in force.
	Failure error
}

// Set replaces the state.
func (g *Guard) Set(state GuardState) { g.state.Store(&state) }

// State returns the state.
func (g *Guard) State() GuardState {
	if state := g.state.Load(); state != nil {
		return *state
	}
	return GuardState{}
}
