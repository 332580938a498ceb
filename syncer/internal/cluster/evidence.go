package cluster

import (
	"context"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// What a decision on data needs to know, and no mirror holds.

// IsLive implements view.Reader.
func (r *Reader) IsLive() bool { return r.live }

// IsFirstLook implements view.Reader. Only the engine can say yes.
func (r *Reader) IsFirstLook() bool { return false }

// Ownership implements view.Reader.
func (r *Reader) Ownership() disk.Ownership {
	c := r.clusters
	if c.ReadOwnership == nil || !r.live && !c.IsCommand {
		return disk.Ownership{}
	}
	read := func() (ownership disk.Ownership, err error) {
		err = c.ask(r.ctx, c.Host, func(ctx context.Context) (err error) {
			ownership, err = c.ReadOwnership(ctx)
			return err
		})
		return ownership, err
	}
	if !r.live {
		read = c.previewed.once(read)
	}
	ownership, err := read()
	r.fail(view.Host, err)
	return ownership
}

// preview holds the one reading of the Lease that serves all that a command only prints.
type preview struct {
	sync.Once
	read func() (disk.Ownership, error)
}

func (p *preview) once(read func() (disk.Ownership, error)) func() (disk.Ownership, error) {
	p.Do(func() { p.read = sync.OnceValues(read) })
	return p.read
}

// HostPods implements view.Reader.
func (r *Reader) HostPods(claim types.NamespacedName) (names []string, known bool) {
	pods, isListed := r.hostPods[claim.Namespace]
	if !isListed {
		found, err := r.clusters.Host.podsWithClaims(r.ctx, claim.Namespace)
		if apierrors.IsForbidden(err) {
			return nil, false
		}
		r.fail(view.Host, err)
		if pods = found[claim.Namespace]; r.hostPods == nil {
			r.hostPods = map[string][]corev1.Pod{}
		}
		r.hostPods[claim.Namespace] = pods
	}
	for i := range pods {
		if ClaimsOf(&pods[i]).Has(claim.Name) {
			names = append(names, pods[i].Name)
		}
	}
	return names, true
}

// DeleteFailure implements view.Reader.
func (r *Reader) DeleteFailure(volume types.UID) string {
	var failures map[types.UID]string
	_ = r.clusters.ask(r.ctx, r.clusters.Host, func(ctx context.Context) (err error) { // Without the words, a leak is told later.
		failures, err = DeleteFailures(ctx, r.clusters.Host, client.MatchingFields{"involvedObject.uid": string(volume)})
		return err
	})
	return failures[volume]
}

// DeleteFailures returns what provisioners last said of the volumes that they failed to delete. only narrows the events.
func DeleteFailures(ctx context.Context, host client.Client, only client.MatchingFields) (map[types.UID]string, error) {
	var events corev1.EventList
	if err := host.List(ctx, &events, client.InNamespace(metav1.NamespaceDefault), only); err != nil {
		return nil, fmt.Errorf("listing the host's events about PVs: %w", err)
	}
	words, times := map[types.UID]string{}, map[types.UID]metav1.Time{}
	for _, event := range events.Items {
		if uid := event.InvolvedObject.UID; event.Reason == disk.FailedDeleteReason && !event.LastTimestamp.Time.Before(times[uid].Time) {
			words[uid], times[uid] = event.Message, event.LastTimestamp
		}
	}
	return words, nil
}
