package e2e

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// world is one test's view of a tenant, a host and the syncer between them. Its methods fail the test on an error.
type world struct {
	checker
	setup        setup
	syncer       *lab.Syncer
	tenant, host side
	disks        provisioner.Disks
	// namespace is the test's own, and its name is unique in the lab.
	namespace string
}

// sharedWorld has a running syncer that the test must leave running.
func sharedWorld(t *testing.T, setup setup) *world {
	t.Helper()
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
	syncer, err := theSuite.newSyncer(t.Context(), host, hostNamespace, setup)
	checker{t}.must(err)
	w := newWorld(t, setup, syncer)
	t.Cleanup(func() { w.must(syncer.Tenant.Close()) })
	w.stopAtEnd(syncer)
	return w
}

// privateHost is for a test that changes what every tenant of a host sees, such as its classes.
func privateHost(t *testing.T) *lab.Host {
	t.Helper()
	return privateHostWith(t, lab.HostOptions{})
}

func privateHostWith(t *testing.T, options lab.HostOptions) *lab.Host {
	t.Helper()
	host, err := theSuite.lab.StartHost(t.Context(), options)
	checker{t}.must(err)
	t.Cleanup(func() { checker{t}.must(host.Close()) })
	return host
}

// newWorld has a namespace of its own.
func newWorld(t *testing.T, setup setup, syncer *lab.Syncer) *world {
	t.Helper()
	w := &world{setup: setup, syncer: syncer, tenant: side{Plane: syncer.Tenant}, host: side{Plane: syncer.Host.Plane}, disks: syncer.Host.Disks}
	return w.in(t).inNewNamespace()
}

// in returns the same world for a subtest.
func (w *world) in(t *testing.T) *world {
	sub := *w
	sub.checker, sub.tenant.checker, sub.host.checker = checker{t}, checker{t}, checker{t}
	return &sub
}

func (w *world) inNewNamespace() *world {
	w.t.Helper()
	other := *w
	other.namespace = theSuite.uniqueName("shop")
	w.tenant.create(manifest.Namespace(other.namespace))
	if w.setup.has(sameNames) {
		w.host.create(manifest.Namespace(other.namespace))
	}
	return &other
}

// stopAtEnd stops a syncer when the test ends, and fails the test if it has misbehaved.
func (w *world) stopAtEnd(syncer *lab.Syncer) {
	w.t.Cleanup(func() { w.report(errors.Join(syncer.Stop(context.Background()), syncer.Check()), syncer.Log()) })
}

func (w *world) report(err error, log string) {
	if err != nil {
		w.t.Error(err)
	}
	if w.t.Failed() {
		w.t.Logf("the syncer's log:\n%s", lab.LastLines(log, 40))
	}
}

func hostClasses() []string { return []string{lab.DefaultClass, lab.RetainClass, lab.LocalClass} }

// unique names a cluster-scoped object so that it meets no other test's.
func (w *world) unique(name string) string { return name + "-" + w.namespace }

func (w *world) start() {
	w.t.Helper()
	w.startWith(w.setup.settings())
}

func (w *world) startWith(settings string, flags ...string) {
	w.t.Helper()
	w.must(w.syncer.Start(w.t.Context(), settings, flags...))
}

func (w *world) stop() {
	w.t.Helper()
	w.must(w.syncer.Stop(w.t.Context()))
}

func (w *world) awaitLogged(phrase string) {
	w.t.Helper()
	w.await(func(context.Context) error {
		return same("the log says "+phrase, strings.Contains(w.syncer.Log(), phrase), true)
	})
}

// awaitOffered waits until the tenant has the classes.
func (w *world) awaitOffered(names ...string) {
	w.t.Helper()
	for _, name := range names {
		w.tenant.awaitExists(classNamed(name))
	}
}
