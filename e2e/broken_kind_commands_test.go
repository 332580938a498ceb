package e2e

import (
	"strings"
	"testing"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestCommandsShowTheRestOfAKindThatCannotBeListed(t *testing.T) {
	t.Parallel()
	const (
		snapshotsOn = "\nsync: {toHost: {volumeSnapshots: {enabled: true}}}"
		failure     = "the conversion webhook for volumesnapshots failed"
	)
	host := privateHost(t)
	checker{t}.must(host.EnableSnapshots(t.Context()))
	w := idleWorld(t, plain, host)
	proxies := map[string]*lab.Proxy{"host": w.proxyHost(), "tenant": w.proxyTenant()}
	w.startWith(settingsFile(snapshotsOn))
	w.await(w.tenant.ServesSnapshots)
	w.take("first", w.bind("data", manifest.OfClass(lab.DefaultClass)), lab.DefaultSnapshotClass)
	w.awaitSettled()
	flags := append(w.settingsFlags(snapshotsOn), "-n", w.namespace)

	for side, proxy := range proxies {
		w.run(side, func(w *world) {
			proxy.FailLists("volumesnapshots")
			defer proxy.MendLists()
			note := "Some snapshots may be missing: listing each snapshot in the " + strings.Replace(side, "tenant", "virtual cluster", 1)

			// Half a pair is neither an orphan nor lost.
			w.must(w.inspect("status", flags...).says(0, "pvc/data", "Bound", "vs/first - - - - - Unreachable", note, failure))
			w.must(w.inspect("explain pvc/data", flags...).says(0, "Settled", note, failure))
			w.must(w.inspect("explain", flags...).says(0, "Working (Unreachable)", note))
			w.must(w.inspect("status --wait --timeout 1s", flags...).says(1, "not settled", note))

			// What needs the kind, or could act on its absence, still fails.
			for _, line := range []string{"explain vs/first", "status vs", "plan", "prune"} {
				w.must(w.inspect(line, flags...).says(1, failure))
			}
		})
	}

	w.run("without the host", func(w *world) {
		proxies["tenant"].FailLists("volumesnapshots")
		defer proxies["tenant"].MendLists()
		alone := func(line string) answer {
			return w.answerOf(w.bareCommand(w.t.Context(), line, "--kubeconfig", w.syncer.TenantIdentity.Kubeconfig, "-n", w.namespace))
		}
		w.must(alone("status").says(0, "pvc/data", "Some snapshots may be missing", failure))
		w.must(alone("explain vs/first").says(1, failure))
	})
}
