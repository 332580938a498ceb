package syncer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// The causes for which Run drops its connections and starts over.

const (
	// rightsInterval is how often we ask again for a right that the settings need and the host denies.
	rightsInterval = 10 * time.Second
	// optionalRightsInterval is the same for one that would only show the tenant more.
	optionalRightsInterval = 30 * time.Second
	// localInterval is for checks that send no request.
	localInterval = 2 * time.Second
	// maxTenantAbsence is how long a leader keeps the lease without the tenant. Another may be able to reach it.
	maxTenantAbsence = 30 * time.Second
)

var (
	errRightsChanged    = errors.New("our RBAC permissions, or the APIs that are served, have changed")
	errVirtualNodeFound = errors.New("the virtual cluster has gained a node that stands for a whole cluster")
	errTenantLost       = errors.New("the virtual cluster cannot be reached, so the lease is left to a process that can reach it")
)

// poll calls stop, which ends ctx, with the first error of check.
func poll(ctx context.Context, interval time.Duration, stop func(error), check func(context.Context) error) {
	stop(wait.PollUntilContextCancel(ctx, interval, false, func(ctx context.Context) (bool, error) { return false, check(ctx) }))
}

func awaitRights(ctx context.Context, clusters *cluster.Clusters, interval time.Duration, stop func(error)) {
	poll(ctx, interval, stop, func(ctx context.Context) error {
		env := clusters.Clone()
		switch answered := explore(ctx, env, clusters.Tenant, clusters.Host) == nil; {
		case answered && (!maps.Equal(env.Access, clusters.Access) || env.MayLease != clusters.MayLease):
			return errRightsChanged
		case answered && !maps.Equal(env.VirtualNode, clusters.VirtualNode):
			return errVirtualNodeFound
		}
		return nil
	})
}

func awaitTenantLoss(ctx context.Context, clusters *cluster.Clusters, stop func(error)) {
	seen := time.Now()
	poll(ctx, localInterval, stop, func(ctx context.Context) error {
		if !clusters.Current(view.Tenant) {
			if time.Since(seen) <= maxTenantAbsence {
				return nil
			}
			// A list that only takes long would take another leader as long.
			if _, err := clusters.Tenant.Minor(ctx); err != nil {
				return errTenantLost
			}
		}
		seen = time.Now()
		return nil
	})
}

// watchKubeconfig calls stop once a kubeconfig has been replaced by another that can be read.
func watchKubeconfig(ctx context.Context, side view.Side, load func() (*rest.Config, error), stop func(error)) error {
	first, err := load()
	if err != nil {
		return fmt.Errorf("the %s's kubeconfig: %w", side.Noun(), err)
	}
	go poll(ctx, localInterval, stop, func(context.Context) error {
		if now, err := load(); err == nil && !reflect.DeepEqual(accessOf(first), accessOf(now)) {
			return fmt.Errorf("the %s's kubeconfig has changed", side.Noun())
		}
		return nil
	})
	return nil
}

// accessOf returns the part of a configuration that says where we connect, and as whom.
func accessOf(c *rest.Config) rest.Config {
	access := rest.Config{
		Host: c.Host, TLSClientConfig: c.TLSClientConfig, Impersonate: c.Impersonate,
		Username: c.Username, Password: c.Password, BearerTokenFile: c.BearerTokenFile, ExecProvider: c.ExecProvider,
	}
	// The client follows a token's file by itself.
	if c.BearerTokenFile == "" {
		access.BearerToken = c.BearerToken
	}
	return access
}
