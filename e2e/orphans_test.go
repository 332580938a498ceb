package e2e

import (
	"context"
	"errors"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// These are the steps that tests of lost and recovered data share.

// bindWithData creates a claim, and puts a file on its disk.
func (w *world) bindWithData(name string, options ...manifest.ClaimOption) lab.Binding {
	w.t.Helper()
	b := w.bind(name, options...)
	w.writeData(b)
	return b
}

// bindStatic creates a volume of the class, and a claim that names it.
func (w *world) bindStatic(name, class string) lab.Binding {
	w.t.Helper()
	volume := w.staticVolume(name, class)
	w.tenant.create(volume)
	return w.bind(name, manifest.Naming(volume))
}

func (w *world) loseDatastore() {
	w.t.Helper()
	w.must(w.tenant.Wipe(w.t.Context()))
}

// forget removes objects from the tenant so that a stopped syncer never learns of it, and so makes orphans.
func (w *world) forget(objects ...client.Object) {
	w.t.Helper()
	for _, object := range objects {
		w.tenant.remove(object)
		w.must(client.IgnoreNotFound(w.tenant.Edit(w.t.Context(), object, func() { object.SetFinalizers(nil) })))
	}
	w.tenant.awaitGone(objects...)
}

// intact checks that the host still has the claim, Bound to the same volume, and its file if the lab made the disk.
func (w *world) intact(b lab.Binding) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := w.host.BoundVolume(ctx, b.HostClaim.DeepCopy())
		err = errors.Join(err, w.host.kept(b.HostClaim, b.HostVolume)(ctx))
		if b.HostVolume.Spec.CSI == nil {
			return err
		}
		return errors.Join(err, w.hasData(b, b)(ctx))
	}
}

// awaitBack waits until the tenant's claim of that name is Bound to the disk that it had before, and the syncer has
// paired the two. A binder in the tenant says Bound earlier, while a deletion would still leave an orphan.
func (w *world) awaitBack(before lab.Binding) lab.Binding {
	w.t.Helper()
	now := w.awaitBound(manifest.Claim(before.Claim.Namespace, before.Claim.Name))
	w.must(errors.Join(same("the host volume", now.HostVolume.UID, before.HostVolume.UID), w.intact(before)(w.t.Context())))
	w.host.awaitState(now.HostClaim, func() error {
		return same("its record names the claim", strings.Contains(now.HostClaim.Annotations[recordAnnotation], string(now.Claim.UID)), true)
	})
	return now
}

// discard deletes objects in the tenant, and waits until they have gone.
func (w *world) discard(objects ...client.Object) {
	w.t.Helper()
	w.tenant.remove(objects...)
	w.tenant.awaitGone(objects...)
}

// volbridge runs a command that must succeed, and returns what it printed.
func (w *world) volbridge(args ...string) string {
	w.t.Helper()
	output, err := w.syncer.Command(w.t.Context(), args...)
	w.must(err)
	return output
}

func (w *world) mentions(output string, phrases ...string) {
	w.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			w.t.Errorf("the output does not say %q:\n%s", phrase, output)
		}
	}
}

// asOperator returns the world for a new user with the syncer's rights and settings, whose writes are those of its commands alone.
func (w *world) asOperator() *world {
	w.t.Helper()
	operator := *w
	var err error
	operator.syncer, err = w.syncer.As(w.t.Context(), theSuite.uniqueName("operator"))
	w.must(err)
	return &operator
}

// dryRun runs a command that must succeed and write nothing, and returns what it printed.
func (w *world) dryRun(args ...string) string {
	w.t.Helper()
	operator := w.asOperator()
	output := operator.volbridge(args...)
	w.must(same("writes of a dry run", operator.writes().since(writeLog{}), nil))
	return output
}

// awaitSettled waits until the syncer has nothing left to do, or with flags nothing in their scope.
func (w *world) awaitSettled(flags ...string) {
	w.t.Helper()
	w.volbridge(append([]string{"status", "--wait", "--timeout", patience.String()}, flags...)...)
}
