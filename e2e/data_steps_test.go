package e2e

import (
	"context"
	"errors"
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const dataFile = "data.txt"

// writeData puts a file on the disk that no other disk has.
func (w *world) writeData(binding lab.Binding) {
	w.t.Helper()
	w.must(w.disks.WriteFile(binding.HostVolume.Name, dataFile, string(binding.Claim.UID)))
}

// hasData checks that the disk has the file that writeData wrote for origin.
func (w *world) hasData(disk, origin lab.Binding) func(context.Context) error {
	return func(context.Context) error {
		text, err := w.disks.ReadFile(disk.HostVolume.Name, dataFile)
		return errors.Join(err, same("the file on the disk", text, string(origin.Claim.UID)))
	}
}

// bindWithData creates a claim, and puts a file on its disk.
func (w *world) bindWithData(name string, options ...manifest.ClaimOption) lab.Binding {
	w.t.Helper()
	b := w.bind(name, options...)
	w.writeData(b)
	return b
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

// asNew returns a copy of an object that can be created.
func asNew[T client.Object](object T) T {
	fresh := object.DeepCopyObject().(T)
	fresh.SetUID("")
	fresh.SetResourceVersion("")
	return fresh
}

// installed gives an object the metadata that a user, Helm and Argo CD leave on it.
func installed[T client.Object](object T) {
	object.SetLabels(map[string]string{"app": "shop", "release": "shop", "app.kubernetes.io/managed-by": "Helm", "app.kubernetes.io/instance": "shop"})
	object.SetAnnotations(map[string]string{
		"example.com/note":               "keep",
		"meta.helm.sh/release-name":      "shop",
		"argocd.argoproj.io/tracking-id": "shop:/" + object.GetName(),
	})
}

// isInstalled checks that the object has at least what installed gave it.
func isInstalled(object client.Object) error {
	want := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: object.GetName()}}
	installed(want)
	has := func(got, want map[string]string) error {
		got = maps.Clone(got)
		maps.DeleteFunc(got, func(key, _ string) bool { return want[key] == "" })
		return same("the metadata of "+object.GetName(), got, want)
	}
	return errors.Join(has(object.GetLabels(), want.Labels), has(object.GetAnnotations(), want.Annotations))
}
