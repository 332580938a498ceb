package chaos

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// Fault is one thing that goes wrong while the tenant is at work.
type Fault struct {
	Name string
	// steps begin and end it. They fail if it never reached the syncer.
	steps []step
}

type step func(context.Context) error

// Round lets the tenant work while the fault strikes, and returns how long it was from the fault's start until all had settled.
func (w *Workload) Round(ctx context.Context, fault Fault) (time.Duration, error) {
	if err := inOrder(ctx, w.thinOut, w.Burst); err != nil {
		return 0, err
	}
	start := time.Now()
	if err := inOrder(ctx, fault.steps...); err != nil {
		return 0, err
	}
	err := w.Settle(ctx)
	return time.Since(start), err
}

func inOrder(ctx context.Context, steps ...step) error {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Outages are the faults in which a process dies.
func (w *Workload) Outages() []Fault {
	tenant, host := w.syncer.Tenant, w.syncer.Host.Plane
	stop := func(plane *lab.Plane) step {
		return func(context.Context) error { plane.StopAPIServer(); return nil }
	}
	return []Fault{
		{"host API server down", []step{stop(host), w.Burst, host.StartAPIServer}},
		{"tenant API server down", []step{stop(tenant), tenant.StartAPIServer, w.Burst}},
		{"kill -9", []step{w.kill, w.Burst, w.start}},
	}
}

func (w *Workload) kill(context.Context) error {
	// About as long as a claim takes, so that the kill lands between any two of its writes.
	time.Sleep(time.Duration(w.random.Int64N(int64(100 * time.Millisecond))))
	return w.syncer.Kill()
}

func (w *Workload) start(ctx context.Context) error { return w.syncer.Start(ctx, Settings) }

// BadAnswers are the faults in which an API server is there, and does not answer as it should.
// It puts a proxy before each, so the syncer must be started afterwards.
func (w *Workload) BadAnswers() ([]Fault, error) {
	sides, err := w.proxiedSides()
	if err != nil {
		return nil, err
	}
	var faults []Fault
	for _, side := range sides {
		denial := &denial{plane: side.plane, user: side.proxy.Identity.User}
		faults = append(faults,
			Fault{fmt.Sprintf("%s drops replies", side.plane), []step{w.under(side.proxy, lab.DropReplies)}},
			Fault{fmt.Sprintf("%s answers 429", side.plane), []step{w.under(side.proxy, lab.Throttle)}},
			Fault{fmt.Sprintf("%s denies writes", side.plane), []step{denial.begin, w.Burst, denial.awaitFelt, denial.end}},
		)
	}
	return faults, nil
}

// proxiedSide is a plane, and the proxy through which the syncer reaches it.
type proxiedSide struct {
	plane *lab.Plane
	proxy *lab.Proxy
}

// proxiedSides starts the proxies when it is first called.
func (w *Workload) proxiedSides() ([]proxiedSide, error) {
	if w.sides == nil {
		host, hostErr := w.syncer.ProxyHost()
		tenant, tenantErr := w.syncer.ProxyTenant()
		if err := errors.Join(hostErr, tenantErr); err != nil {
			return nil, err
		}
		w.sides = []proxiedSide{{w.syncer.Host.Plane, host}, {w.syncer.Tenant, tenant}}
	}
	return w.sides, nil
}

// under demands that all settles while the mischief goes on.
func (w *Workload) under(proxy *lab.Proxy, mischief lab.Mischief) step {
	return func(ctx context.Context) error {
		before := proxy.Spoiled()
		proxy.Do(mischief)
		defer proxy.Do(lab.PassThrough)
		// A short burst can slip between the requests that are spoiled.
		for range 10 {
			if err := inOrder(ctx, w.Burst, w.Settle); err != nil || proxy.Spoiled() > before {
				return err
			}
		}
		return errors.New("no request of the syncer's was spoiled")
	}
}

// Losses are the faults in which the tenant's datastore is emptied under the running syncer.
// All settles first: a deletion that is lost with the datastore rightly leaves an orphan, which the model does not know.
func (w *Workload) Losses() []Fault {
	wipe := w.syncer.Tenant.Wipe
	return []Fault{
		{"datastore lost, recover", []step{w.Settle, wipe, w.recover}},
		{"datastore lost, applied again", []step{w.Settle, wipe, w.applyAgain}},
	}
}

func (w *Workload) recover(ctx context.Context) error {
	_, err := w.syncer.Command(ctx, "recover", "--yes")
	return err
}

func (w *Workload) applyAgain(ctx context.Context) error {
	if err := w.syncer.Tenant.Create(ctx, manifest.Namespace(w.namespace)); err != nil {
		return err
	}
	for _, c := range w.live {
		if err := w.apply(ctx, c); err != nil {
			return err
		}
	}
	return nil
}
