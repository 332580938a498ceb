package lab

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Sweep removes a namespace's claims and the volumes that point into it, which every later syncer and command on
// the host would have to list. Like Recycle, it deletes in etcd. The namespace's syncers must have stopped.
func (h *Host) Sweep(ctx context.Context, namespace string) error {
	var claims corev1.PersistentVolumeClaimList
	var volumes corev1.PersistentVolumeList
	if err := errors.Join(h.Client.List(ctx, &claims, client.InNamespace(namespace)), h.Client.List(ctx, &volumes)); err != nil {
		return err
	}
	var keys []string
	for _, volume := range volumes.Items {
		if ref := volume.Spec.ClaimRef; ref != nil && ref.Namespace == namespace {
			keys = append(keys, "/registry/persistentvolumes/"+volume.Name)
		}
	}
	for _, claim := range claims.Items {
		keys = append(keys, "/registry/persistentvolumeclaims/"+namespace+"/"+claim.Name)
	}
	return h.deleteKeys(ctx, keys)
}
