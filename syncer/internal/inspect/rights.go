package inspect

import (
	"context"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/fleet"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/report"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Syncer is what the syncer has published of itself.
type Syncer struct {
	// HasSameSettings says that we go by its settings.
	HasSameSettings bool
	// Rights are nil unless it runs.
	Rights map[view.Kind]fleet.Right
}

// withSyncersRights returns clusters in which the decisions are the syncer's, whether our own rights are more or fewer.
// Only what we cannot read stays unseen.
func withSyncersRights(ours *cluster.Clusters, rights map[view.Kind]fleet.Right) *cluster.Clusters {
	env := ours.Clone()
	for of, access := range env.Access {
		right := rights[of]
		access.Read = access.Read && right != ""
		access.Patch, access.Make = access.Read && right != fleet.Read, access.Read && right == fleet.Manage
		env.Access[of] = access
	}
	// What a mirror keeps of an object depends on the rights.
	return cluster.New(env, ours.Tenant, ours.Host)
}

// everyRight is what a syncer that has published nothing is taken to have, by someone who may only read.
func everyRight(clusters *cluster.Clusters) map[view.Kind]fleet.Right {
	rights := map[view.Kind]fleet.Right{}
	for of := range clusters.Access {
		rights[of] = fleet.Manage
	}
	return rights
}

// isOnlooker reports whether our credentials only read, where the syncer's evidently write.
// The verdicts must then not blame the syncer for the rights that we lack.
func isOnlooker(clusters *cluster.Clusters) bool {
	if !clusters.Access[view.Claim].Read || clusters.Access[view.Claim].Make {
		return false
	}
	claims := clusters.All(view.Collection{Side: view.Tenant, Kind: view.Claim})
	return slices.ContainsFunc(claims, plan.HasFinalizer) && !slices.ContainsFunc(claims, func(obj client.Object) bool {
		return plan.HasFinalizer(obj) && report.Published(obj, nil, time.Now()).Reason == plan.RightMissing
	})
}

// hiddenOrphans returns the orphaned and leaked volumes in scope that we can read, and the syncer cannot.
func (b *bothSides) hiddenOrphans(ctx context.Context, scope Scope) (found []assessment) {
	if b.wider == nil {
		return nil
	}
	evaluator := &kinds.Evaluator{Kinds: b.wider.Kinds, Env: b.wider.Env, Halt: b.evaluator.Halt}
	for _, pair := range scope.pick(b.wider.Kinds, b.wider.Cached(ctx).View(), b.wider.Pairs) {
		if pair.Kind != view.Volume || b.clusters.Cached(ctx).View().Object(view.Tenant, pair) != nil {
			continue
		}
		out, err := evaluator.Evaluate(pair, b.wider.Cached(ctx), func() kinds.Reader { return nil }, nil)
		if out.Writes = nil; err == nil && (out.Verdict.State == plan.Orphaned || out.Verdict.Reason == plan.ReclaimFailed) {
			found = append(found, assessment{identity: identify(b.wider.Kinds, pair), Outcome: out})
		}
	}
	return found
}
