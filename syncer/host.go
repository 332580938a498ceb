package syncer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/election"
	"github.com/volbridge/volbridge/syncer/internal/engine"
	"github.com/volbridge/volbridge/syncer/internal/fleet"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/metrics"
	"github.com/volbridge/volbridge/syncer/internal/repair"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// HostOptions is what the host controller needs.
type HostOptions struct {
	// Host returns the way to the host. It is called for each new connection.
	Host func() (*rest.Config, error)
	// KeepFor is how long data is kept that was deleted on the host, and the longest that a tenant can have any kept.
	KeepFor time.Duration
	// Namespace holds the Lease. The default is that of the process's pod, or else kube-system.
	Namespace string
	Log       *slog.Logger

	// These are as in RunOptions.
	LeaderElect bool
	Instance    string
	Metrics     prometheus.Registerer
	Ready       func()
}

// hostRunner holds what outlives a connection.
type hostRunner struct {
	HostOptions
	candidate *election.Candidate
	work      *metrics.Metrics
	fleet     *fleet.Collector
	attempts  *persistence
}

// RunHost looks after the disks and snapshots of every tenant of a host, until ctx ends. It talks to no tenant.
func RunHost(ctx context.Context, o HostOptions) error {
	r := hostRunner{HostOptions: o, candidate: election.NewCandidate(!o.LeaderElect, o.Log), fleet: fleet.NewCollector()}
	r.Namespace, r.candidate.Instance = cmp.Or(o.Namespace, ownNamespace(), metav1.NamespaceSystem), o.Instance
	var err error
	if r.work, err = metrics.New(nil, kinds.HostTable()); err == nil && o.Metrics != nil {
		err = errors.Join(r.work.RegisterWork(o.Metrics), o.Metrics.Register(r.fleet))
	}
	if err != nil {
		return err
	}
	r.attempts = &persistence{log: o.Log, outage: "not looking after any disk"}
	return r.attempts.run(ctx, r.attempt, func(error) {})
}

// attempt runs under one kubeconfig and one term as the leader, and returns why those no longer serve.
func (r hostRunner) attempt(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if err := watchKubeconfig(ctx, view.Host, r.Host, cancel); err != nil {
		return err
	}
	unfenced, err := r.connect(ctx, r.Host)
	if err != nil {
		return err
	}
	return r.candidate.Lead(ctx, election.HostController(unfenced.Host, r.Namespace), r.Ready, func(ctx context.Context, term *election.Term) error {
		clusters, err := r.connect(ctx, fenced(r.Host, term))
		if err != nil {
			return err
		}
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		go awaitRights(ctx, clusters, rightsInterval, cancel) // The snapshot CRDs may come later.
		r.work.Start(clusters)
		defer r.fleet.Lead(nil)
		return engine.New(clusters, &kinds.Evaluator{Kinds: clusters.Kinds, Env: clusters.Env}, r.Log, r.work).Run(ctx, func() {
			r.Log.Info("looking after the disks", "keepFor", r.KeepFor.String())
			r.attempts.succeeded()
			r.fleet.Lead(clusters)
			r.Ready()
		})
	})
}

// connect fails without a right that the work needs: a controller that held only some of the data would say that it held all.
func (o HostOptions) connect(ctx context.Context, load func() (*rest.Config, error)) (*cluster.Clusters, error) {
	host, _, err := dialFor(ctx, view.Host, kinds.HostTable(), load)
	if err != nil {
		return nil, err
	}
	env := view.NewHostEnv(o.KeepFor)
	host.Kinds.Want(env)
	if err := explore(ctx, env, nil, host); err != nil {
		return nil, err
	}
	for _, d := range host.Kinds {
		if access := env.Access[d.Kind()]; env.Serves(view.Host, d.Kind()) && (!access.Read || d.Writes != nil && !access.Patch) {
			return nil, fmt.Errorf("an RBAC permission on the host's %s is missing; the chart's ClusterRole volbridge-host has all that are needed", d.Resource)
		}
	}
	return cluster.New(env, nil, host), nil
}

// ReleaseHost returns what ends the host controller's custody, once that has stopped. What syncers have asked of it is done first.
func ReleaseHost(ctx context.Context, o HostOptions, connectTimeout time.Duration) (*Repair, error) {
	dialCtx, cancel := Options{ConnectTimeout: connectTimeout}.connecting(ctx)
	defer cancel()
	clusters, err := o.connect(dialCtx, o.Host)
	if err == nil {
		err = cmp.Or(refuseRunningHost(ctx, clusters.Host), clusters.Load(ctx))
	}
	if err != nil {
		return nil, err
	}
	r, err := repairEverything(ctx, clusters, repair.EndCustody)
	if err == nil && len(r.Items) > 0 {
		r.Notes = append(r.Notes, "afterwards, deleting a host namespace deletes its disks as their policies say. "+
			"Disks and snapshots that are kept now stay at Retain: `volbridge tenants` lists the disks, and `volbridge prune` deletes them")
	}
	return r, err
}

func refuseRunningHost(ctx context.Context, host *cluster.API) error {
	var leases coordinationv1.LeaseList
	if err := host.List(ctx, &leases, client.MatchingFields{"metadata.name": election.HostController(nil, "").HostKey().Name}); err != nil {
		return fmt.Errorf("looking for the host controller's Lease: %w", err)
	}
	for _, lease := range leases.Items {
		if leader := election.LeadershipOf(&lease, time.Now()).Leader; leader != "" {
			return fmt.Errorf("the host controller %q holds the Lease %s, and would hold every disk again, so nothing was changed. Uninstall it first; the Lease runs out within a minute",
				leader, client.ObjectKeyFromObject(&lease))
		}
	}
	return nil
}
