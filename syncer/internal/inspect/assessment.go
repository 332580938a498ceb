// Package inspect says where pairs stand and why, and what the syncer would write. It changes nothing.
//
// Verdicts come from package kinds, or from the syncer's own word in the tenant, and each kind describes its own pairs.
// This package collects and prints them.
package inspect

import (
	"context"
	"fmt"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// source is both clusters, or the tenant alone.
type source interface {
	// look returns where the pairs in scope stand.
	look(context.Context, Scope) ([]assessment, error)
	// await returns when another look may find something else.
	await(context.Context) error
	// seen holds what the last look saw.
	seen() *cluster.Clusters
	// leftovers returns the data of missing claims that the last look has no assessment for, and why there may be more.
	leftovers() ([]kind.Leftover, error)
	// caveats say what could not be seen, or was assumed.
	caveats() []string
}

// assessment is where one pair stands. Its writes are those that the syncer has yet to make.
type assessment struct {
	identity
	kinds.Outcome
	// told is the syncer's last word, where the tenant has one.
	told plan.Verdict
	// refused says that the verdict is a server's answer to one of the writes.
	refused bool
	// unproven says that there are writes to make, and no sign yet of whether a syncer makes them.
	unproven bool
	// partial says that the pair depends on a kind that could not be listed.
	partial bool
}

// Describe says no more than the verdict of a partial pair, whose chain would call absent what was only not seen.
func (s assessment) Describe(v view.View, verdict plan.Verdict, around kind.Surroundings) kind.Account {
	if s.partial {
		return kind.Account{Verdict: verdict}
	}
	return s.Gathered.Describe(v, verdict, around)
}

func unlistedCaveat(of *kind.Description, err error) string {
	return fmt.Sprintf("Some %s may be missing: %v.", plural(of.Noun()), err)
}

// exists reports whether there is anything to say of the pair. A kind that commands cannot name is shown only while it is out of sync.
func (s assessment) exists() bool {
	return s.Subject != nil && s.of.Rank > 0 || !s.Verdict.OK() || s.HasWrites()
}

// waits reports whether a pipeline should wait for the pair. A claim that waits for a pod, and an orphan, do not settle by themselves.
func (s assessment) waits() bool {
	return s.HasWrites() || s.Verdict.State == plan.Working || s.Verdict.State == plan.Stuck
}

// identity names a pair in a report.
type identity struct {
	pair      view.Pair
	of        *kind.Description
	Kind      view.Kind `json:"kind"`
	Namespace string    `json:"namespace,omitempty"`
	Name      string    `json:"name"`
}

func identify(table kind.Table, pair view.Pair) identity {
	return identity{pair: pair, of: table.Of(pair.Kind), Kind: pair.Kind, Namespace: pair.Key.Namespace, Name: pair.Key.Name}
}

// title names the pair as the arguments of a command.
func (id identity) title() string { return kind.Arguments(id.of.Short, id.pair.Key) }
