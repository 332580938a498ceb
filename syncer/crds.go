package syncer

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// establishTimeout is how long a tenant may take to serve a new CRD. After that we go on without it, and keep looking.
const establishTimeout = 10 * time.Second

// installCRDs gives the tenant the CRDs that the settings need and it lacks. It reports whether it tried to.
func installCRDs(ctx context.Context, log *slog.Logger, clusters *cluster.Clusters) bool {
	env := clusters.Clone()
	isMissing := func(d *kind.Description) bool {
		return d.CRD != nil && env.Access[d.Kind()].Wanted && !env.Serves(view.Tenant, d.Kind())
	}
	if !slices.ContainsFunc(clusters.Kinds, isMissing) {
		return false
	}
	for _, d := range clusters.Kinds {
		if !isMissing(d) {
			continue
		}
		if err := clusters.Tenant.Install(ctx, d.CRD); err != nil {
			log.Warn("a CRD could not be installed in the tenant", "resource", d.Resource, "error", err)
			return true
		}
		log.Info("install the CRD", "side", view.Tenant.String(), "resource", d.Resource)
	}
	// What is still missing afterwards is logged with the other missing APIs.
	_ = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, establishTimeout, false, func(ctx context.Context) (bool, error) {
		return clusters.Tenant.Discover(ctx, env) == nil && !slices.ContainsFunc(clusters.Kinds, isMissing), nil
	})
	return true
}
