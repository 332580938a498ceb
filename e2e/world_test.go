package e2e

import (
	"context"
	"errors"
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

// catchUp passes a claim through the syncer. What was done before has then been seen, however slow the machine.
func (w *world) catchUp() {
	w.t.Helper()
	probe := w.bind(theSuite.uniqueName("probe"), manifest.OfClass(lab.DefaultClass), manifest.Annotated(keepAnnotation, "false"))
	w.tenant.remove(probe.Claim)
	w.awaitNothingLeft(probe)
}

// stays is for what the syncer must leave alone: the checks pass after it has had its chance.
func (w *world) stays(checks ...func(context.Context) error) {
	w.t.Helper()
	w.catchUp()
	w.holds(func(ctx context.Context) error {
		var errs []error
		for _, check := range checks {
			errs = append(errs, check(ctx))
		}
		return errors.Join(errs...)
	})
}
