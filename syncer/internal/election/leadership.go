package inspect

import (
	"context"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/election"
)

// leadership is what the lease says. It is zero for a syncer that elects no leader, or whose lease we may not read.
type leadership struct {
	// leader holds the lease now.
	leader string
	// vacancy says, in a sentence, that there is a lease and no one holds it.
	vacancy string
}

func readLeadership(ctx context.Context, clusters *cluster.Clusters) leadership {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	var lease coordinationv1.Lease
	key := client.ObjectKey{Namespace: clusters.Names.HostNamespace, Name: election.LeaseName(clusters.Names.Name)}
	if clusters.Host.Get(ctx, key, &lease) != nil {
		return leadership{}
	}
	return leadershipOf(&lease, time.Now())
}

func leadershipOf(lease *coordinationv1.Lease, now time.Time) leadership {
	if lease.Spec.RenewTime == nil {
		return leadership{}
	}
	holder, renewed := ptr.Deref(lease.Spec.HolderIdentity, ""), lease.Spec.RenewTime.Time
	// Twice its duration, because our clock is not the holder's.
	if holder != "" && now.Sub(renewed) < 2*time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0))*time.Second {
		return leadership{leader: holder}
	}
	return leadership{vacancy: fmt.Sprintf("No syncer has held the lease %s on the host since %s, so none runs with --leader-elect.",
		client.ObjectKeyFromObject(lease), renewed.UTC().Format(time.RFC3339))}
}
