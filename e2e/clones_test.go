package e2e

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestCloneHasItsSourcesFiles(t *testing.T) {
	inShared(t, core(sameNames), func(w *world) {
		const kind = "PersistentVolumeClaim"
		source := w.bindWithData("source")

		for name, spell := range map[string]func(*corev1.PersistentVolumeClaim){
			"by-data-source": func(claim *corev1.PersistentVolumeClaim) {
				claim.Spec.DataSource = &corev1.TypedLocalObjectReference{Kind: kind, Name: source.Claim.Name}
			},
			"by-data-source-ref": func(claim *corev1.PersistentVolumeClaim) {
				claim.Spec.DataSourceRef = &corev1.TypedObjectReference{Kind: kind, Name: source.Claim.Name}
			},
		} {
			clone := w.bind(name, spell)
			w.must(w.hasData(clone, source)(w.t.Context()))
			w.tenant.remove(clone.Claim)
			w.awaitNothingLeft(clone)
		}
		w.must(w.hasData(source, source)(w.t.Context()))
	})
}
