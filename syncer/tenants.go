package syncer

import (
	"cmp"
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/volbridge/volbridge/syncer/internal/fleet"
	"github.com/volbridge/volbridge/syncer/internal/inspect"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// TenantsOptions is what Tenants needs.
type TenantsOptions struct {
	Host func() (*rest.Config, error)
	// Namespaces keeps to some of the host's. With none, ContextNamespace is read if the others cannot be listed.
	Namespaces       []string
	ContextNamespace string
	// ConnectTimeout is as in Options.
	ConnectTimeout time.Duration
	Output         Output
}

// Tenants prints every tenant of a host, present or departed. It reports whether any needs attention.
func Tenants(ctx context.Context, o TenantsOptions) (needAttention bool, err error) {
	asking, cancel := Options{ConnectTimeout: o.ConnectTimeout}.connecting(ctx)
	defer cancel()
	api, _, err := dial(asking, view.Host, o.Host)
	if err != nil {
		return false, err
	}
	host, err := fleet.ReadHost(ctx, api, o.Namespaces, cmp.Or(o.ContextNamespace, metav1.NamespaceDefault))
	if err != nil {
		return false, err
	}
	tenants := inspect.NewTenants(host, time.Now())
	return tenants.NeedAttention(), o.Output.Print(tenants)
}
