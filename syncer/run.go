package syncer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"github.com/volbridge/volbridge/syncer/internal/admission"
	"github.com/volbridge/volbridge/syncer/internal/election"
	"github.com/volbridge/volbridge/syncer/internal/engine"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/kinds/volume"
	"github.com/volbridge/volbridge/syncer/internal/metrics"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// RunOptions is what only Run needs.
type RunOptions struct {
	Options
	// LeaderElect is for one of several replicas: it waits its turn for the tenant's Lease in the host namespace.
	// Without it, the process takes that Lease at once from its own control plane, and does without if it has no right to one.
	LeaderElect bool
	// AdmissionAddress, if set, keeps vCluster's fake volume controller off the tenant's volumes.
	// A webhook listens there, and the tenant's API server must reach it under the same address.
	AdmissionAddress string
	// SettingsFault, if set, is why the settings could not be read. Run then syncs nothing, and tells waiting claims so.
	// It is for a sidecar, which must not exit.
	SettingsFault error
	// Version is published on the host, with the settings and a summary, for the other commands. So is TenantSecret,
	// which is "NAME" or "NAME/KEY" of the Secret in the host namespace that the tenant's kubeconfig comes from.
	Version, TenantSecret string
	// Instance, if set, is a name that no other running process has, and that this one has again after a restart.
	// It then takes its own Lease back at once.
	Instance string
	// Metrics, if set, is given the syncer's metrics.
	Metrics prometheus.Registerer
	// Ready, if set, is called each time that syncing begins, or that a follower finds both clusters and a leader.
	Ready func()
}

// runner holds what outlives a connection.
type runner struct {
	RunOptions
	metrics   *metrics.Metrics
	candidate *election.Candidate
	// webhook is nil unless the options ask for it.
	webhook *admission.Webhook
	teller  teller
	// cutOff says that the last attempt did not reach both clusters.
	cutOff   bool
	attempts persistence
}

// Run syncs until ctx ends. It waits out a cluster that cannot be reached and a lease that is lost, so its only
// errors are bad options: a sidecar that exits makes its pod unready, and takes the tenant's API with it.
func Run(ctx context.Context, o RunOptions) (err error) {
	if err := o.Validate(); err != nil {
		return err
	}
	o.isSyncer = true
	r := &runner{RunOptions: o, attempts: persistence{log: o.logger(), outage: "not syncing"}}
	defer r.teller.hush()
	if r.metrics, err = metrics.New(o.Metrics, kinds.Table()); err != nil {
		return err
	}
	if r.metrics.SettingsValid(o.SettingsFault == nil); o.SettingsFault != nil {
		o.logger().Error("the settings are not valid, so nothing is synced", "error", o.SettingsFault)
		r.ready()
		r.teller.tell(ctx, o.Options, invalidSettings(o.SettingsFault))
		<-ctx.Done()
		return nil
	}
	r.candidate = election.NewCandidate(!o.LeaderElect, o.logger())
	r.candidate.Instance, r.candidate.Home = o.Instance, ownNamespace()
	if o.AdmissionAddress != "" {
		if r.webhook, err = admission.Serve(o.AdmissionAddress, o.logger()); err != nil {
			return fmt.Errorf("the admission address: %w", err)
		}
		defer r.webhook.Close()
	}
	return r.attempts.run(ctx, r.attempt, func(err error) {
		r.teller.hasLasted.Store(errors.Is(err, election.ErrExpired))
		r.teller.tell(ctx, o.Options, notSyncing(err))
	})
}

// ready is called once this process, or another, serves the tenant.
func (r *runner) ready() {
	if r.teller.hush(); r.Ready != nil {
		r.Ready()
	}
}

// attempt runs under one pair of kubeconfigs and one term as the leader, and returns why those no longer serve.
func (r *runner) attempt(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if err := cmp.Or(watchKubeconfig(ctx, view.Tenant, r.Tenant, cancel), watchKubeconfig(ctx, view.Host, r.Host, cancel)); err != nil {
		return err
	}
	// Only a process that could sync may stand for election, or call itself a ready follower.
	clusters, err := r.connect(ctx)
	r.metrics.Paused(errors.Is(err, errPaused))
	wasCutOff := r.cutOff
	if r.cutOff = err != nil; r.cutOff {
		return err
	}
	if wasCutOff {
		r.teller.reword(notSyncing(errAwaitingLease))
	}
	if r.LeaderElect || clusters.MayLease {
		r.candidate.Report, r.candidate.Server = r.reporter(clusters), clusters.Tenant.Address()
		err = r.candidate.Lead(ctx, clusters.Leases(), r.ready, func(ctx context.Context, term *election.Term) error {
			return r.sync(ctx, r.fencedBy(term), term)
		})
	} else {
		err = r.syncUnguarded(ctx, clusters.Leases())
	}
	if errors.Is(err, election.ErrExcluded) {
		return r.standAside(ctx, clusters)
	}
	return err
}

// fencedBy returns the options for connections that send nothing once a term is over.
// A process that has no replicas goes on telling the tenant why the host cannot be reached.
func (r *runner) fencedBy(term *election.Term) Options {
	o := r.Options
	if o.Host = fenced(o.Host, term); r.LeaderElect {
		o.Tenant = fenced(o.Tenant, term)
	}
	return o
}

func fenced(load func() (*rest.Config, error), term *election.Term) func() (*rest.Config, error) {
	return func() (*rest.Config, error) {
		config, err := load()
		if err != nil {
			return nil, err
		}
		return term.Fence(config), nil
	}
}

// ownNamespace returns that of the process's pod, or "" outside one.
func ownNamespace() string {
	name, _ := os.ReadFile("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
	return string(name)
}

// syncUnguarded does without a Lease. It learns of another control plane only when that one takes a host object back.
func (r *runner) syncUnguarded(ctx context.Context, leases election.Leases) error {
	switch excluded, err := leases.IsExcluded(ctx); {
	case err != nil:
		return err
	case excluded:
		return election.ErrExcluded
	}
	r.logger().Warn("an RBAC permission on the host is missing, so a second control plane under this name is noticed late, and a restored copy not at all",
		"resource", "leases", "verbs", "get, create, update")
	err := r.sync(ctx, r.Options, nil)
	if errors.Is(err, election.ErrExcluded) {
		return leases.Exclude(ctx)
	}
	return err
}

// sync runs under one set of connections and rights, and returns why those no longer serve. term is nil without a Lease.
func (r *runner) sync(ctx context.Context, o Options, term *election.Term) error {
	clusters, err := o.connect(ctx)
	if err == nil && installCRDs(ctx, r.logger(), clusters) {
		clusters, err = o.connect(ctx)
	}
	if err != nil {
		return err
	}

	var background sync.WaitGroup
	defer background.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	log := r.logger()
	interval := optionalRightsInterval
	if logShortfalls(log, clusters) {
		interval = rightsInterval
	}
	background.Go(func() { awaitRights(ctx, clusters, interval, cancel) })
	if term != nil {
		clusters.ReadOwnership = term.Ownership
		background.Go(func() { awaitTenantLoss(ctx, clusters, cancel) })
		background.Go(func() { promptAfterLists(ctx, clusters, term) })
	}
	if r.webhook != nil {
		// We wait for the first attempt, so that a ready syncer has its admission objects if it can.
		tenant, tried := admission.Tenant{API: clusters.Tenant, Names: clusters.Names.Tenant, Log: log}, make(chan struct{})
		// While claims are not ours, vCluster may be serving them, with its fake volumes.
		background.Go(func() { tenant.Keep(ctx, r.webhook, clusters.SyncsClaims(), sync.OnceFunc(func() { close(tried) })) })
		<-tried
	}
	rememberSnapshots(ctx, log, clusters)
	clusters.Binder.Guess(clusters.Tenant.HasBinderAccount(ctx))
	defer r.metrics.Stop()
	evaluator := &kinds.Evaluator{Kinds: clusters.Kinds, Env: clusters.Env, Unguarded: term == nil}
	return engine.New(clusters, evaluator, log, r.metrics).Run(ctx, func() {
		log.Info("syncing", "name", r.Name, "hostNamespace", r.HostNamespace, "naming", string(r.Settings.Naming))
		r.attempts.succeeded()
		r.metrics.Start(clusters)
		if r.webhook != nil {
			r.webhook.GiveFinalizers(ctx, func(claim *corev1.PersistentVolumeClaim) bool {
				return volume.WantsFinalizerAtOnce(clusters.Cached(ctx).View(), claim)
			})
		}
		background.Go(func() { coverSnapshots(ctx, log, clusters) })
		background.Go(func() {
			// The mirrors are full by now. Empty ones would say that no claim is waiting for its new volume.
			isNeeded := func() bool { return volume.NeedsGuard(clusters.Cached(ctx).View()) }
			admission.Tenant{API: clusters.Tenant, Names: clusters.Names.Tenant, Log: log}.KeepGuard(ctx, clusters.Guard, isNeeded)
		})
		r.ready()
	})
}
