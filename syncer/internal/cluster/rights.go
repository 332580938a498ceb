package cluster

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/volbridge/volbridge/syncer/internal/election"
	"github.com/volbridge/volbridge/syncer/internal/world"
	"github.com/volbridge/volbridge/translate"
)

// Rights asks the host what it lets us do, of what the settings in env could need.
// It does not ask again for what env has: a right that is lost shows when it is used.
func (a *API) Rights(ctx context.Context, env *world.Env) (world.Rights, error) {
	apis, err := a.Discover(ctx, env)
	if err != nil {
		return world.Rights{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	rights, to := env.Rights, env.Settings.Sync.ToHost
	rights.APIs = apis
	group, ctx := errgroup.WithContext(ctx)
	ask := func(right *bool, kind world.Kind, verbs ...string) {
		resource := authorizationv1.ResourceAttributes{Group: kind.Traits().Group, Resource: kind.Traits().Resource, Namespace: env.HostNamespaceOf(kind)}
		if !*right {
			group.Go(func() (err error) {
				*right, err = a.may(ctx, resource, verbs)
				return err
			})
		}
	}
	ask(&rights.ReadClaims, world.Claim, "get", "list", "watch")
	ask(&rights.WriteClaims, world.Claim, "create", "patch", "delete")
	ask(&rights.ReadEvents, world.Event, "list", "watch")
	ask(&rights.ReadVolumes, world.Volume, "get", "list", "watch")
	ask(&rights.PatchVolumes, world.Volume, "patch")
	ask(&rights.ReadClasses, world.Class, "get", "list", "watch")
	if to.PersistentVolumes.Enabled {
		ask(&rights.MakeVolumes, world.Volume, "create", "delete")
	}
	if to.StorageClasses.Enabled {
		ask(&rights.MakeClasses, world.Class, "create", "patch", "delete")
	}
	if !rights.HoldLease {
		group.Go(func() (err error) {
			rights.HoldLease, err = a.MayHoldLease(ctx, env.Names.Tenant)
			return err
		})
	}
	readable := make([]bool, len(world.Kinds()))
	for _, kind := range world.Kinds() {
		if readable[kind] = env.Rights.Read.Has(kind); apis.Kinds.Has(kind) {
			ask(&readable[kind], kind, "get", "list", "watch")
		}
	}
	if apis.Kinds.Has(world.Snapshot) {
		ask(&rights.WriteSnapshots, world.Snapshot, "create", "patch", "delete")
		ask(&rights.PatchContents, world.Content, "patch")
	}
	if err := group.Wait(); err != nil {
		return world.Rights{}, fmt.Errorf("asking the host for our rights: %w", err)
	}
	for _, kind := range world.Kinds() {
		if readable[kind] {
			rights.Read = rights.Read.With(kind)
		}
	}
	// We write nothing that we cannot read.
	rights.WriteClaims = rights.WriteClaims && rights.ReadClaims
	rights.PatchVolumes = rights.PatchVolumes && rights.ReadVolumes && rights.ReadClaims
	rights.MakeVolumes = rights.MakeVolumes && rights.PatchVolumes
	rights.MakeClasses = rights.MakeClasses && rights.ReadClasses
	rights.WriteSnapshots = rights.WriteSnapshots && readable[world.Snapshot] && rights.ReadClaims
	rights.PatchContents = rights.PatchContents && readable[world.Content]
	return rights, nil
}

// MayHoldLease reports whether the host lets us make and renew a tenant's Lease.
func (a *API) MayHoldLease(ctx context.Context, names translate.Tenant) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	key := election.Leases{Names: names}.HostKey()
	lease := authorizationv1.ResourceAttributes{Group: coordinationv1.GroupName, Resource: "leases", Namespace: key.Namespace, Name: key.Name}
	return a.may(ctx, lease, []string{"get", "create", "update"})
}

func (a *API) may(ctx context.Context, resource authorizationv1.ResourceAttributes, verbs []string) (bool, error) {
	for _, resource.Verb = range verbs {
		review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &resource}}
		if err := a.Create(ctx, review); err != nil || !review.Status.Allowed {
			return false, err
		}
	}
	return true, nil
}
