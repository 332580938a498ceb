package election

import (
	"context"
	"crypto/rand"
	"errors"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

var (
	// ErrExpired ends a term that has gone without a renewal for long.
	ErrExpired = errors.New("the lease on the host could not be renewed in time")
	errTaken   = errors.New("the lease on the host has passed to another syncer")
)

// Term is one unbroken spell as the holder of the Lease.
type Term struct {
	candidate *Candidate
	leases    Leases
	// deadline is when the last renewal stops covering our writes.
	deadline atomic.Pointer[time.Time]

	// lease and owner are as last read or written. lease is nil if the host has none.
	lease *coordinationv1.Lease
	owner ownerMark
	// due is when the next renewal is, unless one is prompted, or there is another report than reported.
	due      time.Time
	prompted atomic.Bool
	reported string
	// lastLogged keeps a failure that repeats to one line.
	lastLogged string
}

// Prompt brings the next renewal forward, as when the tenant may have lost the last beat.
func (t *Term) Prompt() { t.prompted.Store(true) }

// keep renews the Lease until ctx ends, or until it is lost.
func (t *Term) keep(ctx context.Context) error {
	for doubtful := false; ; {
		if err := pause(ctx, retryPeriod); err != nil {
			return err
		}
		if !t.candidate.alone && t.expired() {
			return ErrExpired
		}
		doubtful = doubtful || t.expired()
		if !t.prompted.Swap(false) && !doubtful && time.Now().Before(t.due) && t.report() == t.reported {
			continue
		}
		err := t.renewInTime(ctx, doubtful)
		if errors.Is(err, errTaken) || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) {
			return err
		}
		doubtful = err != nil
	}
}

// renewInTime reads the Lease first if the last try has left a doubt. A replica gives up at its deadline.
func (t *Term) renewInTime(ctx context.Context, doubtful bool) error {
	if !t.candidate.alone {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, *t.deadline.Load())
		defer cancel()
	}
	if doubtful {
		if err := t.reread(ctx); err != nil {
			return err
		}
	}
	return t.renew(ctx)
}

func (t *Term) report() string {
	if t.candidate.Report == nil {
		return ""
	}
	return t.candidate.Report()
}

// reread fails with errTaken if the Lease is no longer ours.
func (t *Term) reread(ctx context.Context) error {
	lease, err := t.leases.readHost(ctx)
	if err != nil {
		return err
	}
	owner := markOn[ownerMark](lease, ownerAnnotation)
	if lease != nil && (holderOf(lease) != t.candidate.identity || owner.HandedOver) {
		return errTaken
	}
	t.lease, t.owner = lease, owner
	return nil
}

// renew writes a new beat to the tenant, and then takes or renews the Lease on the host.
func (t *Term) renew(ctx context.Context) error {
	owner := ownerMark{Beat: t.owner.Beat, Ousted: t.owner.Ousted, TakenOver: t.owner.TakenOver, Instance: t.candidate.Instance, Post: t.candidate.post(), Home: t.candidate.Home}
	beat := rand.Text()
	// The host gets only a beat that the tenant has. Without a new one the Lease is still renewed.
	if err := t.leases.writeTenant(ctx, tenantMark{Beats: []string{owner.Beat, beat}}); err == nil {
		owner.Beat = beat
	} else if apierrors.IsForbidden(err) && err.Error() != t.lastLogged {
		t.lastLogged = err.Error()
		t.candidate.log.Warn("an RBAC permission in the virtual cluster is missing, so a second control plane under this name cannot be told from a replica", "error", err)
	}

	now := time.Now()
	lease := t.renewedAt(metav1.NewMicroTime(now.Truncate(time.Microsecond)))
	renewed, report := *lease.Spec.RenewTime, t.report()
	metav1.SetMetaDataAnnotation(&lease.ObjectMeta, ReportAnnotation, report)
	if err := t.leases.writeHost(ctx, lease, owner); err == nil {
		t.lease, t.owner = lease, owner
	} else if readErr := t.reread(ctx); readErr != nil || t.lease == nil || !renewed.Equal(t.lease.Spec.RenewTime) {
		// Otherwise only the reply was lost.
		return errors.Join(err, readErr)
	}
	t.deadline.Store(new(now.Add(t.candidate.periods().deadline)))
	t.due, t.reported = now.Add(renewPeriod), report
	return nil
}

func (t *Term) renewedAt(now metav1.MicroTime) *coordinationv1.Lease {
	lease := t.lease.DeepCopy()
	if lease == nil {
		key := t.leases.HostKey()
		lease = &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	}
	if holderOf(lease) != t.candidate.identity {
		lease.Spec.AcquireTime, lease.Spec.LeaseTransitions = &now, new(ptr.Deref(lease.Spec.LeaseTransitions, -1)+1)
	}
	lease.Spec.HolderIdentity, lease.Spec.RenewTime = &t.candidate.identity, &now
	lease.Spec.LeaseDurationSeconds = new(int32(t.candidate.periods().duration / time.Second))
	return lease
}

// expired asks both clocks: the monotonic one stands still while a machine is suspended.
func (t *Term) expired() bool {
	deadline, now := *t.deadline.Load(), time.Now()
	return now.After(deadline) || now.Round(0).After(deadline.Round(0))
}

func (t *Term) release(ctx context.Context) error {
	lease, err := t.leases.readHost(ctx)
	if err != nil || holderOf(lease) != t.candidate.identity {
		return err
	}
	lease.Spec.HolderIdentity = new("")
	return t.leases.writeHost(ctx, lease, markOn[ownerMark](lease, ownerAnnotation))
}
