// Package election lets one of a tenant's syncers work at a time, by a Lease on the host.
package election

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// The periods are those of Kubernetes' own controllers.
const (
	leaseDuration = 15 * time.Second
	renewDeadline = 10 * time.Second
	retryPeriod   = 2 * time.Second
	// requestTimeout leaves room for a second try within the deadline.
	requestTimeout = renewDeadline / 2
)

var errLeaseLost = errors.New("the lease on the host could not be renewed")

// Candidate is one process that wants a tenant's lease.
type Candidate struct {
	lease    metav1.ObjectMeta
	identity string
	log      *slog.Logger
}

// leaseName names a tenant's lease in its host namespace.
func leaseName(tenant string) string {
	return "volbridge-" + tenant
}

// NewCandidate returns a candidate with an identity of its own. The sidecar and the chart name the same
// lease, so that having both for a while does no harm.
func NewCandidate(name, hostNamespace string, log *slog.Logger) *Candidate {
	hostname, _ := os.Hostname() // It only helps people to find the leader.
	return &Candidate{
		lease:    metav1.ObjectMeta{Namespace: hostNamespace, Name: leaseName(name)},
		identity: hostname + "_" + rand.String(8),
		log:      log,
	}
}

// Lead waits for the lease, and holds it while work runs. It calls following when it sees another hold it.
// The context of work ends if the lease is lost. Lead returns why it no longer waits or leads.
func (c *Candidate) Lead(ctx context.Context, host *rest.Config, following func(), work func(context.Context) error) error {
	host = rest.CopyConfig(host)
	host.Timeout, host.UserAgent = requestTimeout, "volbridge"
	leases, err := coordinationv1.NewForConfig(host)
	if err != nil {
		return err
	}
	lock := &resourcelock.LeaseLock{LeaseMeta: c.lease, Client: leases, LockConfig: resourcelock.ResourceLockConfig{Identity: c.identity}}
	elected := make(chan struct{})
	// ReleaseOnCancel stays off: it would hand the lease on while work is still writing.
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: lock, LeaseDuration: leaseDuration, RenewDeadline: renewDeadline, RetryPeriod: retryPeriod,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(context.Context) { close(elected) },
			OnStoppedLeading: func() {},
			OnNewLeader: func(leader string) {
				if leader != c.identity && leader != "" {
					c.log.Info("following", "leader", leader)
					following()
				}
			},
		},
	})
	if err != nil {
		return err
	}

	term, endTerm := context.WithCancelCause(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		elector.Run(term)
		endTerm(errLeaseLost)
	}()
	select {
	case <-elected:
		c.log.Info("leading", "identity", c.identity)
		err = work(term)
	case <-term.Done():
	}
	endTerm(err)
	<-stopped
	if elector.IsLeader() {
		if err := release(context.WithoutCancel(ctx), lock); err != nil {
			c.log.Warn("the lease was not handed on, so the next leader waits for it to expire", "error", err)
		}
	}
	return context.Cause(term)
}

func release(ctx context.Context, lock resourcelock.Interface) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	record, _, err := lock.Get(ctx)
	if err != nil {
		return fmt.Errorf("reading it: %w", err)
	}
	if record.HolderIdentity != lock.Identity() {
		return nil
	}
	record.HolderIdentity = ""
	return lock.Update(ctx, *record)
}
