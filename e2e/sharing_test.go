package e2e

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/volbridge/volbridge/e2e/internal/lab"
)

// inShared runs the test in parallel for each setup, in a new namespace of a tenant that other tests use too.
func inShared(t *testing.T, setups []setup, test func(w *world)) {
	inParallel(t, setups, sharedWorld, test)
}

// inPrivate is for a test that stops something, or whose changes reach past its namespace.
func inPrivate(t *testing.T, setups []setup, test func(w *world)) {
	inParallel(t, setups, privateWorld, test)
}

func inParallel(t *testing.T, setups []setup, worldFor func(*testing.T, setup) *world, test func(w *world)) {
	t.Parallel()
	for _, setup := range setups {
		t.Run(setup.String(), func(t *testing.T) {
			t.Parallel()
			test(worldFor(t, setup))
		})
	}
}

// sharedWorld has a running syncer that the test must leave running.
func sharedWorld(t *testing.T, setup setup) *world {
	t.Helper()
	theSuite.turns.await(t, sharedRoom)
	syncer, err := theSuite.sharedSyncer(setup)
	checker{t}.must(err)
	w := newWorld(t, setup, syncer)
	t.Cleanup(func() {
		isAboutOthers := func(line string) bool { return !strings.Contains(line, w.namespace) }
		lines := slices.DeleteFunc(slices.Collect(strings.Lines(syncer.Log())), isAboutOthers)
		w.report(syncer.Check(), strings.Join(lines, ""))
	})
	w.awaitOffered(hostClasses()...)
	return w
}

// privateWorld has a tenant and a running syncer of its own, on the shared host.
func privateWorld(t *testing.T, setup setup) *world {
	t.Helper()
	w := idleWorld(t, setup, theSuite.host)
	w.start()
	w.awaitOffered(hostClasses()...)
	return w
}

// idleWorld has a tenant of its own, and a syncer that has not yet been started.
func idleWorld(t *testing.T, setup setup, host *lab.Host) *world {
	t.Helper()
	return idleWorldIn(t, setup, host, "")
}

func idleOnSharedHost(t *testing.T, setup setup) *world {
	t.Helper()
	return idleWorld(t, setup, theSuite.host)
}

// idleWorldIn is idleWorld in a given host namespace, which another tenant may use too.
func idleWorldIn(t *testing.T, setup setup, host *lab.Host, hostNamespace string) *world {
	t.Helper()
	theSuite.turns.await(t, privateRoom)
	syncer, err := theSuite.newSyncer(t.Context(), host, hostNamespace, setup)
	checker{t}.must(err)
	recycleAtEnd(t, syncer.Tenant)
	if host == theSuite.host && hostNamespace == "" {
		t.Cleanup(func() { checker{t}.must(host.Sweep(context.Background(), syncer.HostNamespace)) })
	}
	w := newWorld(t, setup, syncer)
	w.stopAtEnd(syncer)
	return w
}

// beside returns the world of a second control plane under the same name, whose syncer has not been started.
func (w *world) beside(tenant *lab.Plane) *world {
	w.t.Helper()
	syncer, err := w.syncer.Beside(w.t.Context(), tenant, theSuite.uniqueName("second"))
	w.must(err)
	second := *w
	second.syncer, second.tenant.Plane = syncer, tenant
	second.stopAtEnd(syncer)
	return &second
}

// anotherTenant starts an empty control plane, which ends with the test.
func (w *world) anotherTenant() *lab.Plane {
	w.t.Helper()
	return idleWorld(w.t, w.setup&withBinder, theSuite.host).tenant.Plane
}

// privateHost is for a test that changes what every tenant of a host sees, such as its classes.
func privateHost(t *testing.T) *lab.Host {
	t.Helper()
	return privateHostWith(t, lab.HostOptions{})
}

func privateHostWith(t *testing.T, options lab.HostOptions) *lab.Host {
	t.Helper()
	theSuite.turns.await(t, privateRoom)
	host, err := theSuite.lab.StartHost(t.Context(), options)
	checker{t}.must(err)
	recycleAtEnd(t, host.Plane)
	return host
}

// recycleAtEnd hands the plane on to a later test, unless this one fails: it may then be in any state.
func recycleAtEnd(t *testing.T, plane *lab.Plane) {
	t.Cleanup(func() {
		if t.Failed() {
			checker{t}.must(plane.Close())
			return
		}
		checker{t}.must(plane.Recycle(context.Background()))
	})
}
