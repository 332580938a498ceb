package syncer

import (
	"cmp"
	"context"
	"io"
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
	// ConnectTimeout, Out, Format and Color are as in InspectOptions.
	ConnectTimeout time.Duration
	Out            io.Writer
	Format         string
	Color          bool
}

// Tenants prints every tenant of a host, present or departed. It changes nothing.
func Tenants(ctx context.Context, o TenantsOptions) error {
	asking, cancel := InspectOptions{ConnectTimeout: o.ConnectTimeout}.connecting(ctx)
	defer cancel()
	api, _, err := dial(asking, view.Host, o.Host)
	if err != nil {
		return err
	}
	host, err := fleet.ReadHost(ctx, api, o.Namespaces, cmp.Or(o.ContextNamespace, metav1.NamespaceDefault))
	if err != nil {
		return err
	}
	return inspect.Output{Writer: o.Out, Format: o.Format, Color: o.Color}.Print(inspect.NewTenants(host, time.Now()))
}
