package translate

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/config"
)

// Under `naming: same` several syncers may serve one control plane, each for a host of its own. None can read another's
// host, so each signs what it serves in the tenant. A signature only ever keeps the others away.

const (
	// signingFinalizer and Tenant.Label sign a user's object. Tools take an annotation for drift, and this comes and goes with Finalizer.
	signingFinalizer = "syncer.volbridge.io/"
	// signingAnnotation signs an object that only shows one of the host's.
	signingAnnotation = markPrefix + "syncer"
)

// Signs reports whether other syncers may serve the tenant too.
func (t Tenant) Signs() bool { return t.Naming == config.NamingSame }

// AddFinalizers puts our finalizers on a tenant's object, unless that is being deleted and so takes none.
func (t Tenant) AddFinalizers(obj metav1.Object) {
	wanted := []string{Finalizer}
	if t.Signs() {
		wanted = append(wanted, signingFinalizer+t.Label())
	}
	for _, name := range wanted {
		if obj.GetDeletionTimestamp() == nil && !slices.Contains(obj.GetFinalizers(), name) {
			obj.SetFinalizers(append(obj.GetFinalizers(), name))
		}
	}
}

// IsSyncFinalizer reports whether a finalizer is one that AddFinalizers puts on.
func IsSyncFinalizer(finalizer string) bool {
	return finalizer == Finalizer || strings.HasPrefix(finalizer, signingFinalizer)
}

// Sign marks a copy, an offer or a lent claim as this syncer's.
func (t Tenant) Sign(shown metav1.Object) {
	if t.Signs() {
		shown.SetAnnotations(with(shown.GetAnnotations(), signingAnnotation, t.Label()))
	}
}

// SignerOf returns the Tenant.Label of the syncer that has signed a tenant's object, or "".
func SignerOf(obj metav1.Object) string {
	for _, name := range obj.GetFinalizers() {
		if label, signs := strings.CutPrefix(name, signingFinalizer); signs {
			return label
		}
	}
	// The annotation also comes along with a manifest that a user has copied.
	if label := obj.GetAnnotations()[signingAnnotation]; label != "" && isShown(obj) {
		return label
	}
	return ""
}

// IsAnothers reports whether another syncer has signed a tenant's object.
func (t Tenant) IsAnothers(obj metav1.Object) bool {
	signer := SignerOf(obj)
	return signer != "" && signer != t.Label()
}

func isShown(obj metav1.Object) bool {
	switch obj := obj.(type) {
	case *corev1.PersistentVolume:
		return IsCopy(obj)
	case *corev1.PersistentVolumeClaim:
		return LentFrom(obj) != ""
	}
	return IsOffer(obj)
}
