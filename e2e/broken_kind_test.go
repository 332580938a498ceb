package e2e

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestKindWhoseListFailsTurnsOffOnlyItself(t *testing.T) {
	t.Parallel()
	checkBrokenSnapshotLists(t, (*lab.Proxy).FailLists, patience)
}

func TestLong_KindWhoseListHangsTurnsOffOnlyItself(t *testing.T) {
	t.Parallel()
	checkBrokenSnapshotLists(t, (*lab.Proxy).HangLists, 45*time.Second)
}

// checkBrokenSnapshotLists breaks the lists on each side, under a running syncer and before a start.
func checkBrokenSnapshotLists(t *testing.T, breakLists func(*lab.Proxy, string), limit time.Duration) {
	const resource = "volumesnapshots"
	settings := settingsFile("\nsync: {toHost: {volumeSnapshots: {enabled: true}}}")
	host := privateHost(t)
	checker{t}.must(host.EnableSnapshots(t.Context()))
	w := idleWorld(t, plain, host)
	proxies := map[string]*lab.Proxy{"host": w.proxyHost(), "tenant": w.proxyTenant()}
	w.startWith(settings)
	w.await(w.tenant.ServesSnapshots)
	w.take("first", w.bind("data", manifest.OfClass(lab.DefaultClass)), lab.DefaultSnapshotClass)

	moments := map[string]func(*world, *lab.Proxy){
		"while running": func(_ *world, proxy *lab.Proxy) { proxy.EndWatches() },
		"at the start": func(w *world, _ *lab.Proxy) {
			w.stop()
			w.must(w.syncer.Launch(settings))
		},
	}
	for side, proxy := range proxies {
		for moment, makeItList := range moments {
			w.inNewNamespace().run(side+" "+moment, func(w *world) {
				defer proxy.MendLists()
				spoiled := proxy.Spoiled()
				breakLists(proxy, resource)
				makeItList(w, proxy)
				w.await(func(context.Context) error { return same("a list was broken", proxy.Spoiled() > spoiled, true) })

				claim := w.claim("data", manifest.OfClass(lab.DefaultClass))
				w.within(limit, func(ctx context.Context) error { return errors.Join(w.syncer.CheckReady(ctx), w.isBound(claim)(ctx)) })

				proxy.MendLists()
				w.take("nightly", w.awaitBound(claim), lab.DefaultSnapshotClass)
			})
		}
	}
}

// The snapshot that the deletion must wait for is in the list that fails.
func TestClaimIsNotDeletedWhileItsSnapshotsCannotBeListed(t *testing.T) {
	t.Parallel()
	host := privateHost(t)
	checker{t}.must(host.EnableSnapshots(t.Context()))
	w := idleWorld(t, plain, host)
	proxy := w.proxyTenant()
	w.startWith(settingsFile("\nsync: {toHost: {volumeSnapshots: {enabled: true}}}"))
	w.await(w.tenant.ServesSnapshots)
	b := w.bindWithData("data")

	proxy.FailLists("volumesnapshots")
	proxy.EndWatches()
	w.await(func(context.Context) error { return same("lists were broken", proxy.Spoiled() > 1, true) })
	last := w.snapshot("last", b.Claim.Name)
	w.tenant.remove(b.Claim)
	w.awaitProblem(b.Claim, "listing each snapshot")
	w.must(w.intact(b)(t.Context()))

	proxy.MendLists()
	w.awaitTaken(last)
	w.restores("restored", b, manifest.RestoredFrom(last.Name))
}
