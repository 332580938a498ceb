package cluster

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// HasBinderAccount reports whether the cluster has the account that a controller manager makes for its volume binder,
// as kubeadm's and k3s's do. It is only a hint, so a failure counts as no.
func (a *API) HasBinderAccount(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return a.Get(ctx, client.ObjectKey{Namespace: metav1.NamespaceSystem, Name: "persistent-volume-binder"}, &corev1.ServiceAccount{}) == nil
}
