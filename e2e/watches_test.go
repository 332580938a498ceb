package e2e

import (
	"context"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
)

func TestLong_StalledWatchesAreNoticed(t *testing.T) {
	t.Parallel()
	const promised = 150 * time.Second
	for name, startProxy := range map[string]func(*world) *lab.Proxy{"host": (*world).proxyHost, "tenant": (*world).proxyTenant} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := idleWorld(t, plain, theSuite.host)
			proxy := startProxy(w)
			w.start()
			w.catchUp()

			proxy.StallWatches()
			w.within(promised, w.isBound(w.claim("data")))
		})
	}
}

// Events have no watch cache and so no bookmarks: on a quiet host, their watch ends on a version that has been compacted.
func TestHealthySyncerLogsNoWarning(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, privateHost(t))
	proxy := w.proxyHost()
	w.start()
	w.awaitOffered(hostClasses()...)
	b := w.bind("data")

	// This stands for the five to ten minutes that a watch lasts.
	w.must(w.host.Compact(t.Context()))
	proxy.AgeNextWatch("events")
	proxy.EndWatches()
	w.await(func(context.Context) error { return same("watches that began too far back", proxy.Spoiled(), 1) })

	w.host.warn(b.HostClaim, "the disk is failing")
	w.tenant.awaitEvent(b.Claim, corev1.EventTypeWarning, "the disk is failing")
	w.stays(func(context.Context) error {
		return same("the first warning", lineAbout(w.syncer.Log(), "level=WARN"), "")
	})
}
