package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ErrOwnTenant says that both kubeconfigs lead to one cluster.
var ErrOwnTenant = errors.New("the virtual cluster's kubeconfig and the host's lead to the same cluster")

// ControlPlane returns the UID of the cluster's kube-system namespace, or "" if we may not read it.
func (a *API) ControlPlane(ctx context.Context) (types.UID, error) {
	uid, err := a.uidOf(ctx, systemNamespace())
	if apierrors.IsForbidden(err) {
		return "", nil
	}
	return uid, err
}

func systemNamespace() client.Object {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: metav1.NamespaceSystem}}
}

func (a *API) uidOf(ctx context.Context, obj client.Object) (types.UID, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	found := obj.DeepCopyObject().(client.Object)
	if err := a.Get(ctx, client.ObjectKeyFromObject(obj), found); err != nil {
		return "", fmt.Errorf("finding out which cluster the %s is: %w", a.Side.Noun(), err)
	}
	return found.GetUID(), nil
}

// RefuseOwnTenant returns ErrOwnTenant if the tenant has an object of the host's, with the same UID.
// Addresses would not tell: one cluster can have many.
func RefuseOwnTenant(ctx context.Context, tenant, host *API, hostNamespace string) error {
	if tenant.address == host.address {
		return ErrOwnTenant
	}
	witness, err := host.witness(ctx, hostNamespace)
	if witness == nil || err != nil {
		return err
	}
	switch uid, err := tenant.uidOf(ctx, witness); {
	case apierrors.IsNotFound(err), apierrors.IsForbidden(err):
	case err != nil:
		return err
	case uid == witness.GetUID():
		return ErrOwnTenant
	}
	return nil
}

// witness returns any object of the host's whose UID our rights let us learn, or nil.
func (a *API) witness(ctx context.Context, namespace string) (client.Object, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	// Asking first keeps a denial out of the host's audit log.
	mayRead, err := a.may(ctx, authorizationv1.ResourceAttributes{Resource: "namespaces", Name: metav1.NamespaceSystem}, "get")
	if err != nil {
		return nil, fmt.Errorf("asking the host for our RBAC permissions: %w", err)
	}
	if system := systemNamespace(); mayRead {
		return system, a.Get(ctx, client.ObjectKeyFromObject(system), system)
	}

	// Kubernetes 1.28 and later tell everyone who they are.
	var review authenticationv1.SelfSubjectReview
	if a.Create(ctx, &review) == nil {
		user := review.Status.UserInfo
		if parts := strings.Split(user.Username, ":"); len(parts) == 4 && parts[1] == "serviceaccount" && user.UID != "" {
			return &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: parts[2], Name: parts[3], UID: types.UID(user.UID)}}, nil
		}
	}
	var claims corev1.PersistentVolumeClaimList
	if err := a.List(ctx, &claims, client.InNamespace(namespace), client.Limit(1)); err != nil || len(claims.Items) == 0 {
		return nil, nil // Without claims, nothing is synced that could do harm.
	}
	return &claims.Items[0], nil
}
