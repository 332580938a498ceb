package e2e

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
)

func TestConvergesAfterRandomKills(t *testing.T) {
	inPrivate(t, core(volumeSync), func(w *world) {
		history := w.host.recordClaims(w.syncer.HostNamespace)
		var live []*corev1.PersistentVolumeClaim
		churn := func() {
			for range 2 {
				live = append(live, w.claim(theSuite.uniqueName("data")))
			}
			doomed := rand.N(len(live))
			w.tenant.remove(live[doomed])
			live = slices.Delete(live, doomed, doomed+1)
		}
		for range 10 {
			churn()
			// About as long as a claim takes, so that the kill lands between any two of its writes.
			time.Sleep(rand.N(200 * time.Millisecond))
			w.must(w.syncer.Kill())
			churn()
			w.start()
		}

		var bindings []lab.Binding
		for _, claim := range live {
			bindings = append(bindings, w.awaitBound(claim))
		}
		w.await(w.hasOnly(bindings))

		// No name is used twice, so a second UID is a replacement.
		firstUID := map[string]types.UID{}
		for _, version := range history.through(w.bind("last").HostClaim) {
			if first, seen := firstUID[version.Name]; seen && first != version.UID {
				w.t.Errorf("host claim %s was replaced", version.Name)
			}
			firstUID[version.Name] = version.UID
		}
	})
}

// hasOnly checks that a private tenant has no claim or volume, on either side, but those of the bindings.
func (w *world) hasOnly(bindings []lab.Binding) func(context.Context) error {
	var wantTenant, wantHost []string
	for _, b := range bindings {
		wantTenant = append(wantTenant, b.Claim.Name, b.Volume.Name)
		wantHost = append(wantHost, b.HostClaim.Name, b.HostVolume.Name)
	}
	slices.Sort(wantTenant)
	slices.Sort(wantHost)
	return func(ctx context.Context) error {
		tenant, tenantErr := w.tenant.storageOf(ctx, w.namespace)
		host, hostErr := w.host.storageOf(ctx, w.syncer.HostNamespace)
		return errors.Join(tenantErr, hostErr, same("in the tenant", tenant, wantTenant), same("on the host", host, wantHost))
	}
}

// storageOf returns the sorted names of a namespace's claims, and of the volumes that point into it.
func (s side) storageOf(ctx context.Context, namespace string) ([]string, error) {
	var claims corev1.PersistentVolumeClaimList
	var volumes corev1.PersistentVolumeList
	err := errors.Join(s.Client.List(ctx, &claims, client.InNamespace(namespace)), s.Client.List(ctx, &volumes))
	var names []string
	for _, claim := range claims.Items {
		names = append(names, claim.Name)
	}
	for _, volume := range volumes.Items {
		if ref := volume.Spec.ClaimRef; ref != nil && ref.Namespace == namespace {
			names = append(names, volume.Name)
		}
	}
	slices.Sort(names)
	return names, err
}
