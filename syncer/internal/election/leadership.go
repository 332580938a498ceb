package election

import (
	"context"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Leadership is what the lease says. It is zero where there is none, or we may not read it.
type Leadership struct {
	// Leader holds the lease now.
	Leader string
	// Vacancy says, in a sentence, that there is a lease and no one holds it.
	Vacancy string
	// Standing is that of the tenant's control plane. Only Examine sets it.
	Standing Standing
	// TakenOver is when the owner took the data over unasked, if no one has confirmed that since.
	TakenOver time.Time
}

// ReadLeadership looks at the host's Lease, for a command that does not stand for it.
func (l Leases) ReadLeadership(ctx context.Context) Leadership {
	lease, _ := l.readHost(ctx)
	return LeadershipOf(lease, time.Now())
}

// Examine is ReadLeadership with the tenant's standing. Beside a leader, that can take until its next renewal.
func (l Leases) Examine(ctx context.Context) (Leadership, error) {
	var seen observer
	for end := time.Now().Add(renewPeriod + 3*retryPeriod); ; {
		s, err := l.look(ctx)
		if apierrors.IsForbidden(err) && l.Host != nil {
			l.Host = nil
			continue
		}
		if err != nil {
			return Leadership{}, err
		}
		leadership := LeadershipOf(s.lease, time.Now())
		leadership.TakenOver = s.owner.TakenOver
		if leadership.Standing = seen.see(s, time.Now()); leadership.Standing != Behind || leadership.Leader == "" || time.Now().After(end) {
			return leadership, nil
		}
		if err := pause(ctx, retryPeriod/4); err != nil {
			return Leadership{}, err
		}
	}
}

// LeadershipOf reads a host's Lease, which may be nil.
func LeadershipOf(lease *coordinationv1.Lease, now time.Time) Leadership {
	if lease == nil || lease.Spec.RenewTime == nil {
		return Leadership{}
	}
	holder, renewed := holderOf(lease), lease.Spec.RenewTime.Time
	const clockSkew = 15 * time.Second // Our clock is not the holder's.
	if holder != "" && now.Sub(renewed) < durationOf(lease)+clockSkew {
		return Leadership{Leader: holder}
	}
	return Leadership{Vacancy: fmt.Sprintf("No syncer has held the lease %s on the host since %s, so none runs that may use it.",
		client.ObjectKeyFromObject(lease), renewed.UTC().Format(time.RFC3339))}
}

// AwaitSilence returns once no syncer of this control plane has renewed the host's Lease for a while, going by the tenant.
func (l Leases) AwaitSilence(ctx context.Context) error {
	for {
		last := l.LastBeat(ctx)
		if err := pause(ctx, renewPeriod+2*retryPeriod); err != nil || l.LastBeat(ctx) == last {
			return err
		}
	}
}

// LastBeat returns a value that changes with each renewal by a syncer of this control plane, or "" if it cannot be had.
func (l Leases) LastBeat(ctx context.Context) string {
	if mark, _ := l.readTenant(ctx); mark != nil && len(mark.Beats) > 0 {
		return mark.Beats[0]
	}
	return ""
}
