package syncer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/volbridge/volbridge/syncer/internal/fleet"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// pausedDelay is how often a syncer asks after a tenant that is paused.
const pausedDelay = 10 * time.Second

var errPaused = errors.New("the virtual cluster is paused or asleep")

// whyUnreachable returns errPaused in place of a failure to reach the tenant, if the host says that this is the cause.
func (o Options) whyUnreachable(ctx context.Context, failure error) error {
	if o.Host == nil {
		return failure
	}
	ctx, cancel := o.connecting(context.WithoutCancel(ctx)) // The tenant may have used up the caller's time.
	defer cancel()
	host, _, err := dial(ctx, view.Host, o.Host)
	if err != nil {
		return failure
	}
	// Without the right to see it, the failure stands.
	if paused, _ := fleet.PausedVClusters(ctx, host, o.HostNamespace); paused.Has(types.NamespacedName{Namespace: o.HostNamespace, Name: o.Name}) {
		return fmt.Errorf("%w; `vcluster resume %s -n %s` wakes it", errPaused, o.Name, o.HostNamespace)
	}
	return failure
}
