package election

import (
	"context"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/translate"
)

// Leadership is what the lease says. It is zero for a syncer that elects no leader, or whose lease we may not read.
type Leadership struct {
	// Leader holds the lease now.
	Leader string
	// Vacancy says, in a sentence, that there is a lease and no one holds it.
	Vacancy string
}

// ReadLeadership looks at a tenant's lease, for a command that does not stand for it.
func ReadLeadership(ctx context.Context, host client.Reader, tenant translate.Tenant) Leadership {
	ctx, cancel := context.WithTimeout(ctx, leaseDuration)
	defer cancel()
	var lease coordinationv1.Lease
	key := client.ObjectKey{Namespace: tenant.HostNamespace, Name: leaseName(tenant.Name)}
	if host.Get(ctx, key, &lease) != nil {
		return Leadership{}
	}
	return leadershipOf(&lease, time.Now())
}

func leadershipOf(lease *coordinationv1.Lease, now time.Time) Leadership {
	if lease.Spec.RenewTime == nil {
		return Leadership{}
	}
	holder, renewed := ptr.Deref(lease.Spec.HolderIdentity, ""), lease.Spec.RenewTime.Time
	// Twice its duration, because our clock is not the holder's.
	if holder != "" && now.Sub(renewed) < 2*time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0))*time.Second {
		return Leadership{Leader: holder}
	}
	return Leadership{Vacancy: fmt.Sprintf("No syncer has held the lease %s on the host since %s, so none runs with --leader-elect.",
		client.ObjectKeyFromObject(lease), renewed.UTC().Format(time.RFC3339))}
}
