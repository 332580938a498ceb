package syncer

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// establishTimeout is how long a tenant may take to serve a new CRD. After that we go on without it, and keep looking.
const establishTimeout = 10 * time.Second

// installCRDs gives the tenant the snapshot CRDs that the settings need and it lacks. It reports whether it tried to.
func installCRDs(ctx context.Context, log *slog.Logger, clusters *cluster.Clusters) bool {
	missing := slices.DeleteFunc(world.Kinds(), func(kind world.Kind) bool {
		return !kind.IsCustom() || !clusters.Wants(kind) || clusters.TenantAPIs.Kinds.Has(kind)
	})
	for _, kind := range missing {
		if err := clusters.Tenant.Install(ctx, kind); err != nil {
			log.Warn("a CRD could not be installed in the tenant", "resource", kind.Traits().Resource, "error", err)
			return true
		}
		log.Info("install the CRD", "side", world.Tenant.String(), "resource", kind.Traits().Resource)
	}
	if len(missing) == 0 {
		return false
	}
	// What is still missing afterwards is logged with the other missing APIs.
	_ = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, establishTimeout, false, func(ctx context.Context) (bool, error) {
		apis, err := clusters.Tenant.Discover(ctx, clusters.Env)
		return err == nil && !slices.ContainsFunc(missing, func(kind world.Kind) bool { return !apis.Kinds.Has(kind) }), nil
	})
	return true
}

// logOptionalKinds gives one warning for each setting that a missing API or right turns off.
// It reports whether the settings ask for such a kind outright.
func logOptionalKinds(log *slog.Logger, env *world.Env) (wanting bool) {
	for _, kind := range world.Kinds() {
		setting, mode := env.Switch(kind)
		why := ""
		switch {
		case !env.Wants(kind) || kind == world.Content:
		case !env.Rights.APIs.Kinds.Has(kind):
			why = "the host does not serve it"
		case !env.TenantAPIs.Kinds.Has(kind):
			why = "the tenant does not serve it"
		case !env.Rights.Read.Has(kind) || kind == world.Snapshot && !env.Rights.WriteSnapshots:
			why = "a right on the host is missing"
		}
		if why == "" {
			continue
		}
		level := slog.LevelInfo
		if mode == config.ModeOn {
			level, wanting = slog.LevelWarn, true
		}
		log.Log(context.Background(), level, "a kind is not synced, because "+why, "setting", setting, "resource", kind.Traits().Resource)
	}
	return wanting
}
