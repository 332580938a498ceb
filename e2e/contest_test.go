package e2e

import (
	"context"
	"errors"
	"path"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestOnlyOneOfTwoTenantsGetsADisk(t *testing.T) {
	t.Parallel()
	host := privateHost(t)
	worlds := []*world{idleWorld(t, volumeSync, host), idleWorld(t, volumeSync|withBinder, host)}

	// The host's admission holds each tenant's volume until both have found the path free.
	var arrivals sync.WaitGroup
	arrivals.Add(len(worlds))
	for _, w := range worlds {
		arrive := sync.OnceFunc(arrivals.Done)
		t.Cleanup(arrive)
		w.mutateWrites(w.host, func(object *unstructured.Unstructured) error {
			if object.GetKind() == "PersistentVolume" {
				arrive()
				arrivals.Wait()
			}
			return nil
		})
		w.start()
	}
	var volumes []*corev1.PersistentVolume
	var claims []*corev1.PersistentVolumeClaim
	for i, w := range worlds {
		volumes = append(volumes, manifest.HostPathVolume("disk", "manual", path.Join(manifest.AllowedPath, "contested")))
		volumes[i].Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimDelete
		w.tenant.create(volumes[i])
		claims = append(claims, w.claim("data", manifest.Naming(volumes[i])))
	}

	var winner int
	worlds[0].await(func(ctx context.Context) (err error) {
		for winner = range worlds {
			if _, err = worlds[winner].syncer.ReadBinding(ctx, claims[winner]); err == nil {
				break
			}
		}
		return err
	})
	won, lost := worlds[winner], worlds[1-winner]
	b := won.awaitBound(claims[winner])
	lost.awaitProblem(claims[1-winner], "Another PV")
	lost.host.awaitGone(volumeNamed(lost.syncer.PrivateName("disk")))
	lost.stays(lost.host.absent(volumeNamed(lost.syncer.PrivateName("disk")), lost.syncer.HostClaim(claims[1-winner])), won.stillBound(b))
	won.must(errors.Join(
		won.host.reclaims(b.HostVolume, corev1.PersistentVolumeReclaimDelete)(t.Context()),
		lost.tenant.reclaims(volumes[1-winner], corev1.PersistentVolumeReclaimDelete)(t.Context()),
	))
}
