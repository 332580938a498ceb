package election

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

const (
	// renewPeriod is the time between renewals while nothing changes. They are all that a tenant at rest writes to the host.
	renewPeriod = 10 * time.Second
	// retryPeriod is the least time between two.
	retryPeriod = 2 * time.Second
)

// periods says how long others wait for a holder that is silent, and how long it goes on writing without a renewal.
type periods struct{ duration, deadline time.Duration }

// periods leave a replica several tries at each renewal. No one waits for a syncer that is alone,
// so it can bear a host that is slower.
func (c *Candidate) periods() periods {
	if c.alone {
		return periods{duration: 40 * time.Second, deadline: 30 * time.Second}
	}
	return periods{duration: 30 * time.Second, deadline: 25 * time.Second}
}

// ErrExcluded says that another control plane owns the data.
var ErrExcluded = errors.New("another control plane owns the data under this --name and --host-namespace")

// Candidate is one process that wants a tenant's Lease.
type Candidate struct {
	// Instance, if set, is a name that no other running process has, and that this one has again after a restart.
	// A holder of that name is dead, so there is no waiting for it.
	Instance string
	// Server is the address of the control plane, and Home the namespace of this process's pod, if it has one.
	Server, Home string
	// Report, if set, returns the text to publish on the Lease. A change of it brings the next renewal forward.
	Report func() string

	identity string
	log      *slog.Logger
	// alone says that the process was started as its control plane's only syncer, without --leader-elect.
	alone bool
	// hasLed says that it has held the Lease.
	hasLed bool
}

// NewCandidate returns a candidate with an identity of its own. One that is alone takes the Lease at once from
// an earlier syncer of its own control plane, and works on through an outage of the host, to tell the tenant of it.
func NewCandidate(alone bool, log *slog.Logger) *Candidate {
	hostname, _ := os.Hostname() // It only helps people to find the leader.
	return &Candidate{identity: hostname + "_" + rand.Text()[:8], log: log, alone: alone}
}

// Lead waits for the Lease, and holds it while work runs. It calls following once it knows of another syncer that holds it.
// The context of work ends if the Lease is lost. Lead returns why it no longer waits or leads.
func (c *Candidate) Lead(ctx context.Context, leases Leases, following func(), work func(context.Context, *Term) error) error {
	leases.timeout = (c.periods().deadline - renewPeriod) / 2 // It leaves room for a second try.
	term, err := c.await(ctx, leases, following)
	if err != nil {
		return err
	}
	c.hasLed = true
	c.log.Info("leading", "identity", c.identity)

	working, end := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() { end(term.keep(working)) })
	end(work(working, term))
	renewing.Wait()

	if errors.Is(context.Cause(working), ErrExpired) {
		return ErrExpired // The Lease is about to be free anyway.
	}
	// Only now: any earlier, the next leader could begin while work is still writing.
	if err := term.release(context.WithoutCancel(ctx)); err != nil {
		c.log.Warn("the lease was not handed on, so the next leader waits for it to expire", "error", err)
	}
	return context.Cause(working)
}

func (c *Candidate) await(ctx context.Context, leases Leases, following func()) (*Term, error) {
	var seen observer
	leader, answeredAt := "", time.Now()
	for {
		s, err := leases.look(ctx)
		if err == nil {
			standing := seen.see(s, time.Now())
			switch holder := holderOf(s.lease); {
			case standing == Excluded:
				return nil, leases.Exclude(ctx)
			case seen.vacant(s, time.Now()), holder == c.identity, c.succeeds(s.owner, standing), c.alone && !c.hasLed && leases.Tenant == nil:
				term := &Term{candidate: c, leases: leases, lease: s.lease, owner: s.owner}
				if c.mayBeCopy(s.owner, standing) {
					term.owner.TakenOver = time.Now().UTC()
				}
				if err = term.renew(ctx); err == nil {
					// A creationTimestamp is in whole seconds, so what we made in this one would count as the earlier owner's.
					time.Sleep(min(time.Until(term.owner.TakenOver.Truncate(time.Second).Add(time.Second)), time.Second))
					term.Prompt() // It takes a second beat to show others that this term is alive.
					return term, nil
				}
			case holder != leader && (standing != Behind || seen.renewed):
				leader = holder
				c.log.Info("following", "leader", leader)
				following()
			}
		}
		switch {
		case err == nil, apierrors.IsConflict(err), apierrors.IsAlreadyExists(err):
			answeredAt = time.Now()
		case apierrors.IsForbidden(err), time.Since(answeredAt) > c.periods().deadline-renewPeriod:
			return nil, err
		default:
			seen.fail()
		}
		if err := pause(ctx, retryPeriod/2); err != nil {
			return nil, err
		}
	}
}

func (c *Candidate) post() string { return cmp.Or(c.Instance, c.identity) + " for " + c.Server }

// mayBeCopy reports whether taking the Lease may be a takeover by a copy, whose original is only down. A lost datastore
// looks the same, unless the syncer is the same too. A copy of a stopped control plane even has the latest beat.
func (c *Candidate) mayBeCopy(owner ownerMark, standing Standing) bool {
	return standing == Behind && owner.Post != c.post() || owner.Post != "" && owner.Home != c.Home
}

// succeeds reports whether the holder is an earlier run of this very syncer.
func (c *Candidate) succeeds(owner ownerMark, standing Standing) bool {
	isRestart := c.Instance != "" && owner.Instance == c.Instance && standing != Behind
	return !c.hasLed && !owner.HandedOver && (isRestart || c.alone && standing == Owner)
}

// Exclude has the tenant remember that another control plane owns the data, and returns ErrExcluded.
func (l Leases) Exclude(ctx context.Context) error {
	if excluded, err := l.IsExcluded(ctx); err == nil && excluded {
		return ErrExcluded
	}
	return cmp.Or(l.writeTenant(ctx, tenantMark{Excluded: true}), ErrExcluded)
}

// IsExcluded reports whether the tenant remembers another owner.
func (l Leases) IsExcluded(ctx context.Context) (bool, error) {
	mark, err := l.readTenant(ctx)
	return mark != nil && mark.Excluded, err
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
