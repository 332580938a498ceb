package syncer

import (
	"context"
	"net/url"
	"os"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/election"
	"github.com/volbridge/volbridge/syncer/internal/fleet"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// reporter returns what gives the text for the Lease, under one set of connections and rights.
func (r *runner) reporter(clusters *cluster.Clusters) func() string {
	fixed := fleet.NewReport(clusters.Env)
	fixed.Version, fixed.Secret = r.Version, r.TenantSecret
	fixed.Pod, _ = os.Hostname() // Without it, the pod is found by its Service.
	if server, err := url.Parse(clusters.Tenant.Address()); err == nil {
		fixed.Server = server.Host
	}
	return func() string {
		report := fixed
		report.Stuck, report.Orphans = r.metrics.InState(plan.Stuck), r.metrics.InState(plan.Orphaned)
		return report.String()
	}
}

// promptAfterLists gives a tenant that may have been rolled back a new beat soon. Until then, commands wait to learn
// whether it is a second control plane.
func promptAfterLists(ctx context.Context, clusters *cluster.Clusters, term *election.Term) {
	lists := 0
	wait.Until(func() {
		if now := clusters.Lists(view.Tenant); now != lists {
			lists = now
			term.Prompt()
		}
	}, localInterval/2, ctx.Done())
}
