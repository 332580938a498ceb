package cluster

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/volbridge/volbridge/syncer/internal/world"
)

// Rights asks the host what it lets us do. claimNamespace is where our claims are, or "" for anywhere.
func (a *API) Rights(ctx context.Context, claimNamespace string) (world.Rights, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var (
		rights  world.Rights
		claims  = authorizationv1.ResourceAttributes{Resource: "persistentvolumeclaims", Namespace: claimNamespace}
		events  = authorizationv1.ResourceAttributes{Resource: "events", Namespace: claimNamespace}
		volumes = authorizationv1.ResourceAttributes{Resource: "persistentvolumes"}
		classes = authorizationv1.ResourceAttributes{Resource: "storageclasses", Group: storagev1.GroupName}
	)
	group, ctx := errgroup.WithContext(ctx)
	ask := func(right *bool, resource authorizationv1.ResourceAttributes, verbs ...string) {
		group.Go(func() (err error) {
			*right, err = a.may(ctx, resource, verbs)
			return err
		})
	}
	ask(&rights.ReadClaims, claims, "get", "list", "watch")
	ask(&rights.WriteClaims, claims, "create", "patch", "delete")
	ask(&rights.ReadEvents, events, "list", "watch")
	ask(&rights.ReadVolumes, volumes, "get", "list", "watch")
	ask(&rights.PatchVolumes, volumes, "patch")
	ask(&rights.MakeVolumes, volumes, "create", "delete")
	ask(&rights.ReadClasses, classes, "get", "list", "watch")
	ask(&rights.MakeClasses, classes, "create", "patch", "delete")
	if err := group.Wait(); err != nil {
		return world.Rights{}, fmt.Errorf("asking the host for our rights: %w", err)
	}
	// We write nothing that we cannot read.
	rights.WriteClaims = rights.WriteClaims && rights.ReadClaims
	rights.PatchVolumes = rights.PatchVolumes && rights.ReadVolumes && rights.ReadClaims
	rights.MakeVolumes = rights.MakeVolumes && rights.PatchVolumes
	rights.MakeClasses = rights.MakeClasses && rights.ReadClasses
	return rights, nil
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
