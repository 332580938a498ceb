package e2e

import (
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestDefaultClassIsTheTenantsElseTheHosts(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, volumeSync, privateHost(t))
	w.startWith(trustedWithDrivers)
	w.await(w.tenant.defaultsTo(lab.DefaultClass))

	standard, retained := classNamed(lab.DefaultClass), classNamed(lab.RetainClass)
	w.host.edit(standard, func() { standard.Annotations = nil })
	w.host.edit(retained, func() { manifest.MarkDefault(retained) })
	w.await(w.tenant.defaultsTo(lab.RetainClass))
	w.must(same("the host claim's class", w.bind("by-host").HostClaim.Spec.StorageClassName, &retained.Name))

	own := manifest.Class("own", provisioner.Name)
	own.Annotations = map[string]string{manifest.DefaultClassAnnotation: "true", manifest.BetaDefaultClassAnnotation: "true"}
	w.tenant.create(own)
	w.await(w.tenant.defaultsTo(own.Name))
	onHost := classNamed(w.syncer.PrivateName(own.Name))
	w.must(same("the host claim's class", w.bind("by-tenant").HostClaim.Spec.StorageClassName, &onHost.Name))

	w.host.awaitExists(onHost)
	w.must(errors.Join(
		same("the default mark on the host", onHost.Annotations[manifest.DefaultClassAnnotation], ""),
		same("the beta default mark on the host", onHost.Annotations[manifest.BetaDefaultClassAnnotation], ""),
		w.host.defaultsTo(lab.RetainClass)(t.Context()),
	))
}

func TestEmptyClassMeansNone(t *testing.T) {
	inShared(t, core(volumeSync), func(w *world) {
		// The host's binder would give it to any claim that arrived with the empty class.
		free := w.staticVolume("free", "")
		w.host.create(free)
		w.host.awaitPhase(free, corev1.VolumeAvailable)

		claim := w.claim("data", manifest.Fitting(free))
		w.stays(
			w.pending(claim),
			w.tenant.inState(claim, func() error { return same("class", claim.Spec.StorageClassName, new("")) }),
			w.host.inState(free, func() error { return same("claimRef", free.Spec.ClaimRef, nil) }),
		)
		w.host.remove(free)
	})
}
