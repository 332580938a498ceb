package cluster

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/volbridge/volbridge/syncer/internal/election"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// AskRights notes in env what the host lets us do, of what its settings could need.
// It does not ask again for what env has: a right that is lost shows when it is used.
func (a *API) AskRights(ctx context.Context, env *view.Env) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	found := make([]view.Access, len(a.Kinds))
	for i, d := range a.Kinds {
		if found[i] = env.Access[d.Kind()]; env.Serves(view.Host, d.Kind()) {
			group.Go(func() error { return a.askRightsTo(ctx, env, d, &found[i]) })
		}
	}
	if !env.MayLease {
		key := election.Leases{Names: env.Names.Tenant}.HostKey()
		lease := authorizationv1.ResourceAttributes{Group: coordinationv1.GroupName, Resource: "leases", Namespace: key.Namespace, Name: key.Name}
		group.Go(func() (err error) {
			env.MayLease, err = a.may(ctx, lease, "get", "create", "update")
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("asking the host for our RBAC permissions: %w", err)
	}
	for i, d := range a.Kinds {
		env.Access[d.Kind()] = found[i]
	}
	return nil
}

// askRightsTo stops at the first that is denied: we write nothing that we cannot read.
func (a *API) askRightsTo(ctx context.Context, env *view.Env, d *kind.Description, access *view.Access) (err error) {
	resource := authorizationv1.ResourceAttributes{Group: d.Group, Resource: d.Resource, Namespace: d.HostNamespace(env)}
	read, patches, makes := []string{"list", "watch", "get"}, false, false
	if d.Sides == kind.HostIndexOnly {
		read = read[:2]
	}
	if d.Writes != nil {
		patches, makes = d.Writes(env.Settings)
	}
	if !access.Read {
		access.Read, err = a.may(ctx, resource, read...)
	}
	if access.Read && patches && !access.Patch {
		access.Patch, err = a.may(ctx, resource, "patch")
	}
	if access.Patch && makes && !access.Make {
		access.Make, err = a.may(ctx, resource, "create", "delete")
	}
	return err
}

func (a *API) may(ctx context.Context, resource authorizationv1.ResourceAttributes, verbs ...string) (bool, error) {
	for _, resource.Verb = range verbs {
		review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &resource}}
		if err := a.Create(ctx, review); err != nil || !review.Status.Allowed {
			return false, err
		}
	}
	return true, nil
}
