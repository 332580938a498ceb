package cluster

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// defaultLifetime is how long one dry run speaks for other claims. The class is then named outright,
// so an old answer can give a claim the previous default, but never none.
const defaultLifetime = 5 * time.Second

type defaultProbe struct {
	mu      sync.Mutex
	class   string
	expires time.Time
}

// HostDefaultFor implements view.Reader.
func (r *Reader) HostDefaultFor(hostClaim *corev1.PersistentVolumeClaim) (string, error) {
	probe := &r.clusters.hostDefault
	probe.mu.Lock()
	defer probe.mu.Unlock()
	if time.Now().Before(probe.expires) {
		return probe.class, nil
	}
	host := r.clusters.Host
	if err := r.clusters.ask(r.ctx, host, func(ctx context.Context) error { return host.Create(ctx, hostClaim, client.DryRunAll) }); err != nil {
		return "", err
	}
	probe.class, probe.expires = storagevolume.GetPersistentVolumeClaimClass(hostClaim), time.Now().Add(defaultLifetime)
	return probe.class, nil
}
