package syncer

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/volbridge/volbridge/syncer/internal/admission"
	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/election"
	"github.com/volbridge/volbridge/syncer/internal/engine"
	"github.com/volbridge/volbridge/syncer/internal/metrics"
)

const reconnectDelay = time.Second

// RunOptions is what only Run needs.
type RunOptions struct {
	Options
	// LeaderElect syncs only while this process holds the tenant's Lease in the host namespace.
	LeaderElect bool
	// AdmissionAddress, if set, keeps vCluster's stand-in controller off the tenant's volumes.
	// A webhook listens there, and the tenant's API server must reach it under the same address.
	AdmissionAddress string
	// Metrics, if set, is given the syncer's metrics.
	Metrics prometheus.Registerer
	// Ready, if set, is called each time that syncing begins, or that a follower finds both clusters and a leader.
	Ready func()
}

// runner holds what outlives a connection.
type runner struct {
	RunOptions
	metrics *metrics.Metrics
	// candidate and webhook are nil unless the options ask for them.
	candidate *election.Candidate
	webhook   *admission.Webhook
	// lastLogged keeps a failure that repeats to one line.
	lastLogged string
}

// Run syncs until ctx ends. It waits out a cluster that cannot be reached and a lease that is lost, so its only
// errors are bad options: a sidecar that exits makes its pod unready, and takes the tenant's API with it.
func Run(ctx context.Context, o RunOptions) (err error) {
	if err := o.Validate(); err != nil {
		return err
	}
	r := &runner{RunOptions: o}
	if r.Ready == nil {
		r.Ready = func() {}
	}
	if r.metrics, err = metrics.New(o.Metrics); err != nil {
		return err
	}
	if o.LeaderElect {
		r.candidate = election.NewCandidate(o.Name, o.HostNamespace, o.logger())
	}
	if o.AdmissionAddress != "" {
		if r.webhook, err = admission.Serve(o.AdmissionAddress, o.logger()); err != nil {
			return fmt.Errorf("the admission address: %w", err)
		}
		defer r.webhook.Close()
	}
	for {
		err := r.attempt(ctx)
		if ctx.Err() != nil {
			return nil
		}
		if err.Error() != r.lastLogged {
			r.lastLogged = err.Error()
			o.logger().Warn("not syncing; trying again", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(reconnectDelay):
		}
	}
}

// attempt runs under one pair of kubeconfigs and one term as the leader, and returns why those no longer serve.
func (r *runner) attempt(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if err := r.watchKubeconfigs(ctx, cancel); err != nil {
		return err
	}
	if r.candidate == nil {
		return r.sync(ctx)
	}
	// Only a process that could sync may stand for election, or call itself a ready follower.
	if _, err := r.connect(ctx); err != nil {
		return err
	}
	host, err := r.Host()
	if err != nil {
		return err
	}
	return r.candidate.Lead(ctx, host, r.Ready, r.sync)
}

// sync runs under one set of connections and rights, and returns why those no longer serve.
func (r *runner) sync(ctx context.Context) error {
	clusters, err := r.connect(ctx)
	if err == nil && installCRDs(ctx, r.logger(), clusters) {
		clusters, err = r.connect(ctx)
	}
	if err != nil {
		return err
	}
	var background sync.WaitGroup
	defer background.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	log := r.logger()
	if logRights(log, clusters.Env) {
		background.Go(func() { awaitRights(ctx, clusters, cancel) })
	}
	if r.candidate != nil {
		background.Go(func() { awaitTenantLoss(ctx, clusters, cancel) })
	}
	if r.webhook != nil {
		if err := r.keepAdmission(ctx, clusters, &background); err != nil {
			return err
		}
	}
	defer r.metrics.Stop()
	err = engine.New(clusters, log, r.metrics).Run(ctx, func() {
		log.Info("syncing", "name", r.Name, "hostNamespace", r.HostNamespace, "naming", string(r.Settings.Naming))
		r.lastLogged = ""
		r.metrics.Start(clusters)
		r.Ready()
	})
	return errors.Join(err, context.Cause(ctx))
}

// keepAdmission returns after the first attempt, so that a ready syncer has its admission objects if it can.
func (r *runner) keepAdmission(ctx context.Context, clusters *cluster.Clusters, background *sync.WaitGroup) error {
	tenant, err := r.tenantAdmission()
	if err != nil {
		return err
	}
	tried := make(chan struct{})
	// While claims are not ours, vCluster may be serving them, with its stand-ins.
	background.Go(func() { tenant.Keep(ctx, r.webhook, clusters.SyncsClaims(), sync.OnceFunc(func() { close(tried) })) })
	<-tried
	return nil
}
