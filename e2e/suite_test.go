package e2e

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/volbridge/volbridge/e2e/internal/lab"
)

// theSuite is set once, before any test runs.
var theSuite *suite

func TestMain(m *testing.M) {
	debug.SetGCPercent(400) // The tests are short of CPU, not of memory.
	if err := runSuite(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runSuite(m *testing.M) (err error) {
	l, err := lab.New()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	if theSuite, err = startSuite(l); err != nil {
		return err
	}
	m.Run()
	return theSuite.stopSharedSyncers()
}

// suite is what tests share: the binary, one host, and one tenant with a syncer for each setup.
type suite struct {
	lab    *lab.Lab
	binary string
	host   *lab.Host

	turns  *turns
	lastID atomic.Int64
	// starting keeps a crowd of new planes from starving the tests that are under way.
	starting *semaphore.Weighted

	mu     sync.Mutex
	shared map[setup]func() (*lab.Syncer, error)
}

func startSuite(l *lab.Lab) (*suite, error) {
	turns, err := takeOverParallelism()
	if err != nil {
		return nil, err
	}
	s := &suite{lab: l, turns: turns, starting: semaphore.NewWeighted(2), shared: map[setup]func() (*lab.Syncer, error){}}
	group, ctx := errgroup.WithContext(context.Background())
	group.Go(func() (err error) {
		s.binary, err = l.BuildSyncer(ctx, os.Getenv("RACE") == "true")
		return err
	})
	group.Go(func() (err error) {
		s.host, err = l.StartHost(ctx, lab.HostOptions{})
		return err
	})
	return s, group.Wait()
}

// uniqueName has a fixed width, so that no name contains another.
func (s *suite) uniqueName(prefix string) string {
	return fmt.Sprintf("%s%04d", prefix, s.lastID.Add(1))
}

// newSyncer starts a tenant, and prepares a syncer for it. An empty hostNamespace means one of its own.
func (s *suite) newSyncer(ctx context.Context, host *lab.Host, hostNamespace string, setup setup) (*lab.Syncer, error) {
	if err := s.starting.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.starting.Release(1)
	tenantOptions, err := setup.tenantOptions()
	if err != nil {
		return nil, err
	}
	tenant, err := s.lab.StartTenant(ctx, tenantOptions)
	if err != nil {
		return nil, err
	}
	name := s.uniqueName("vc")
	options := lab.SyncerOptions{Binary: s.binary, Host: host, Tenant: tenant, Name: name, HostNamespace: cmp.Or(hostNamespace, "home-"+name)}
	if setup.has(underRole) {
		options.Role = lab.ClaimsRole()
	}
	return s.lab.NewSyncer(ctx, options)
}

// sharedSyncer starts the setup's tenant and syncer when a test first asks for them.
func (s *suite) sharedSyncer(setup setup) (*lab.Syncer, error) {
	s.mu.Lock()
	start, found := s.shared[setup]
	if !found {
		start = sync.OnceValues(func() (*lab.Syncer, error) {
			ctx := context.Background()
			syncer, err := s.newSyncer(ctx, s.host, "", setup)
			if err != nil {
				return nil, err
			}
			return syncer, syncer.Start(ctx, setup.settings())
		})
		s.shared[setup] = start
	}
	s.mu.Unlock()
	return start()
}

func (s *suite) stopSharedSyncers() error {
	var errs []error
	for _, start := range s.shared {
		// A failed start has already failed the tests that asked for it.
		if syncer, err := start(); err == nil {
			errs = append(errs, syncer.Stop(context.Background()), syncer.Check())
		}
	}
	return errors.Join(errs...)
}
