package view

import (
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/translate"
)

func sourceTerm(kind, namespace, name string) string {
	return "from " + kind + " " + namespace + "/" + name
}

// SourceTerms returns the terms under which View.PendingFrom finds a tenant's claim.
func SourceTerms(claim *corev1.PersistentVolumeClaim) []string {
	source := translate.DataSource(&claim.Spec)
	if source == nil || claim.Status.Phase != corev1.ClaimPending || claim.DeletionTimestamp != nil {
		return nil
	}
	return []string{sourceTerm(source.Kind, claim.Namespace, source.Name)}
}

// IsInTimeFor reports whether a copy was asked for before the deletion of its source, if any. One that came later is not made.
func IsInTimeFor(copied, source client.Object) bool {
	deleted := source.GetDeletionTimestamp()
	return deleted == nil || !copied.GetCreationTimestamp().After(deleted.Time)
}

// PendingFrom names the claims that have yet to be filled from one of the tenant's claims or snapshots.
func (v View) PendingFrom(source client.Object) (names []string) {
	term := sourceTerm(string(KindOf(source)), source.GetNamespace(), source.GetName())
	for _, claim := range SearchIn[client.Object](v, Tenant, Claim, source.GetNamespace(), term) {
		if v.SyncsClaims() && v.Selects(claim) && IsInTimeFor(claim, source) && claim.GetUID() != source.GetUID() {
			names = append(names, "PVC "+client.ObjectKeyFromObject(claim).String())
		}
	}
	return names
}
