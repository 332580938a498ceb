package e2e

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// A leader that stalls loses its lease, so no step counts on who leads while both run.
func TestOneOfTwoSyncsAndTheOtherTakesOver(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, theSuite.host)
	lease := w.lease()

	// A lease that had to expire would still name its holder. A leader tries for only a few seconds to hand it on.
	w.await(func(ctx context.Context) error {
		w.await(serves(w.startCandidate(w.syncer), `volbridge_syncing 1`))
		w.stop()
		return w.host.inState(lease, func() error { return same("the holder after a stop", *lease.Spec.HolderIdentity, "") })(ctx)
	})

	firstMetrics := w.startCandidate(w.syncer)
	w.awaitOffered(hostClasses()...)
	b := w.bind("alone")
	w.claim("stuck", manifest.OfClass("absent"))
	w.await(serves(firstMetrics,
		`volbridge_syncing 1`,
		`volbridge_cluster_connected{side="tenant"} 1`,
		`volbridge_objects{kind="claim",reason="",state="settled"} 1`,
		`volbridge_objects{kind="claim",reason="ClassNotFound",state="stuck"} 1`,
		`volbridge_writes_total{kind="claim",side="host",verb="create"} 1`,
		`volbridge_claim_bound_seconds_count 1`,
		`volbridge_orphans{kind="claim"} 0`))
	w.await(servesWhatAlertsName(firstMetrics, "prometheusrule.yaml"))

	second, err := w.syncer.As(t.Context(), w.unique("second"))
	w.must(err)
	w.stopAtEnd(second)
	secondMetrics := w.startCandidate(second)
	w.bind("together")
	w.await(func(ctx context.Context) error {
		firstSyncs := serves(firstMetrics, `volbridge_syncing 1`)(ctx) == nil
		if firstSyncs {
			return serves(secondMetrics, `volbridge_syncing 0`)(ctx)
		}
		return errors.Join(serves(firstMetrics, `volbridge_syncing 0`)(ctx), serves(secondMetrics, `volbridge_syncing 1`)(ctx))
	})
	asFollower, _, _ := strings.Cut(second.Log(), `"msg":"leading"`)
	w.must(same("the follower has written", strings.Contains(asFollower, `"verb":`), false))

	w.stop()
	w.bind("taken-over")

	// A leader that loses the lease stops and stands again, and does not exit.
	w.host.edit(lease, func() {
		lease.Spec.HolderIdentity, lease.Spec.LeaseDurationSeconds = new("another"), new(int32(3600))
	})
	w.await(serves(secondMetrics, `volbridge_syncing 0`))
	unserved := w.claim("unserved")
	w.forget(b.Claim)
	w.holds(w.host.absent(w.syncer.HostClaim(unserved)))
	w.host.remove(lease)
	w.await(serves(secondMetrics, `volbridge_syncing 1`, `volbridge_orphans{kind="claim"} 1`))
	w.awaitBound(unserved)
}

func TestLong_OutlivesALateKubeconfigAnOutageAndARotation(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, theSuite.host)
	first, mounted := w.syncer.TenantIdentity, filepath.Join(t.TempDir(), "config")
	w.syncer.TenantIdentity.Kubeconfig = mounted
	started := make(chan error, 1)
	go func() { started <- w.syncer.Start(t.Context(), "", "--leader-elect") }()
	w.awaitLogged(mounted)
	w.must(os.Rename(first.Kubeconfig, mounted))
	w.must(<-started)

	w.tenant.StopAPIServer()
	lease := w.lease()
	w.host.awaitState(lease, func() error { return same("the holder, while the tenant is away", *lease.Spec.HolderIdentity, "") })
	w.must(w.tenant.StartAPIServer(t.Context()))
	w.bind("first", manifest.OfClass(lab.DefaultClass))

	rotated, err := w.tenant.AddAdmin("rotated")
	w.must(err)
	w.must(os.Rename(rotated.Kubeconfig, mounted))
	w.await(func(context.Context) error {
		requests, err := w.tenant.Requests(rotated.User)
		return errors.Join(err, same("it uses the new credentials", len(requests) > 0, true))
	})
	w.bind("second", manifest.OfClass(lab.DefaultClass))
}

func (w *world) lease() *coordinationv1.Lease {
	return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: w.syncer.HostNamespace, Name: "volbridge-" + w.syncer.Name}}
}

// startCandidate returns once the syncer is ready, as the leader or as a follower, with the URL of its metrics.
func (w *world) startCandidate(syncer *lab.Syncer) string {
	w.t.Helper()
	address, err := theSuite.lab.FreeAddress()
	w.must(err)
	w.must(syncer.Start(w.t.Context(), "", "--leader-elect", "--metrics-addr", address, "--log-format", "json"))
	return "http://" + address + "/metrics"
}
