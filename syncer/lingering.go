package syncer

import (
	"context"
	"log/slog"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/election"
	"github.com/volbridge/volbridge/syncer/internal/kinds/snapshot"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Our finalizer stays on snapshots when their sync is turned off. They are then still watched, to say why a deletion waits.

// noteLingering notes in env that snapshots are off, and once were on. tenant may be nil.
func noteLingering(ctx context.Context, env *view.Env, tenant *cluster.API) error {
	if tenant == nil || env.Access[snapshot.Kind].Wanted {
		return nil
	}
	had, err := election.Leases{Names: env.Names.Tenant, Tenant: tenant}.HadSnapshots(ctx)
	for _, kind := range []view.Kind{snapshot.Kind, snapshot.ContentKind} {
		env.Access[kind] = view.Access{Lingers: had}
	}
	return err
}

// rememberSnapshots leaves the note that noteLingering reads. A failure must not keep claims from being served.
func rememberSnapshots(ctx context.Context, log *slog.Logger, clusters *cluster.Clusters) {
	if !snapshot.IsSynced(clusters.Env) {
		return
	}
	if err := clusters.Leases().NoteSnapshots(ctx); err != nil {
		log.Warn("if snapshot sync is turned off, snapshots that wait for it may not say so", "error", err)
	}
}
