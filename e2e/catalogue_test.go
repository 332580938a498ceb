package e2e

import (
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// The host's default class, standard, is not in the catalogue.
const catalogueSettings = `
sync:
  toHost:
    persistentVolumes: {enabled: true}
  fromHost:
    storageClasses:
      selector: {matchLabels: {offered: "true"}}
      mappings: {byName: {retained: safe}}`

func TestClassOutsideTheCatalogueCannotBeReached(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, withBinder, privateHost(t))
	fast := manifest.Class("fast", provisioner.Name)
	fast.Labels = map[string]string{"offered": "true"}
	fast.Parameters = map[string]string{secretNamespaceParameter: "kube-system", secretNameParameter: "the-hosts-own"}
	free := manifest.HostPathVolume("free", lab.DefaultClass, "/srv/free")
	w.host.create(fast, free)
	w.startWith(settingsFile(catalogueSettings))
	w.awaitOffered("fast", "safe")

	refused := func(setting string, options ...manifest.ClaimOption) func(*world) {
		return func(w *world) { w.awaitHeldBack("data", setting, options...) }
	}
	const classes = "sync.fromHost.storageClasses"
	beta := manifest.Annotated(corev1.BetaStorageClassAnnotation, lab.DefaultClass)
	w.each(map[string]func(*world){
		"by name":                      refused(classes, manifest.OfClass(lab.DefaultClass)),
		"by a mapped class's old name": refused(classes, manifest.OfClass(lab.RetainClass)),
		"by the beta annotation":       refused(classes, beta),
		"by the beta annotation first": refused(classes, beta, manifest.OfClass("fast")),
		"by naming none":               refused(classes + ".default"),
		"by naming its free volume":    refused(free.Name, manifest.Naming(free)),
		"by a class of the same name": func(w *world) {
			w.tenant.create(manifest.Class(lab.LocalClass, provisioner.Name))
			refused("sync.toHost.storageClasses", manifest.OfClass(lab.LocalClass), manifest.OnNode("node-a"))(w)
		},
		"an offered class shows no Secret": func(w *world) {
			offered := classNamed(fast.Name)
			w.tenant.awaitExists(offered)
			w.must(same("shows the host's Secret", strings.Contains(offered.String(), "the-hosts-own"), false))
		},
		"the beta annotation is mapped too": func(w *world) {
			b := w.bind("data", manifest.Annotated(corev1.BetaStorageClassAnnotation, "safe"))
			w.must(same("the host volume's class", b.HostVolume.Spec.StorageClassName, lab.RetainClass))
		},
	})
	w.must(w.tenant.absent(classNamed(lab.DefaultClass), classNamed(lab.RetainClass))(t.Context()))

	// Withdrawing a class stops new claims alone.
	b := w.bindWithData("data", manifest.OfClass(fast.Name))
	w.host.edit(fast, func() { fast.Labels = nil })
	w.tenant.awaitGone(classNamed(fast.Name))
	late := w.claim("late", manifest.OfClass(fast.Name))
	w.awaitProblem(late, classes)
	w.holds(w.stillBound(b))
	w.must(errors.Join(w.intact(b)(t.Context()), w.host.absent(w.syncer.HostClaim(late))(t.Context())))
	w.tenant.remove(b.Claim)
	w.awaitNothingLeft(b)
}
