package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const patience = 30 * time.Second

// step does or checks one thing. The first to fail ends the demo.
type step func(context.Context) error

// stage makes the steps that stories are built from.
type stage struct {
	*lab.Syncer
	out io.Writer
	// dir holds the files that stories write.
	dir string
	// settings are those that the syncer was last started with.
	settings string
}

func eventually(check step) step {
	return func(ctx context.Context) error { return lab.Eventually(ctx, patience, check) }
}

func (s *stage) say(text string) step {
	return func(context.Context) error {
		_, err := fmt.Fprintln(s.out, "   "+text)
		return err
	}
}

func (s *stage) create(objects ...client.Object) step {
	return func(ctx context.Context) error { return s.Tenant.Create(ctx, objects...) }
}

func (s *stage) edit(claim *corev1.PersistentVolumeClaim, change manifest.ClaimOption) step {
	return func(ctx context.Context) error { return s.Tenant.Edit(ctx, claim, func() { change(claim) }) }
}

func (s *stage) restart(settings string, flags ...string) step {
	return func(ctx context.Context) error {
		if err := s.Stop(ctx); err != nil {
			return err
		}
		s.settings = settings
		return s.Start(ctx, settings, flags...)
	}
}

// showBound waits until the claim is Bound on both sides and passes the checks. It keeps the binding in b.
func (s *stage) showBound(claim *corev1.PersistentVolumeClaim, b *lab.Binding, checks ...func() error) step {
	return eventually(func(ctx context.Context) (err error) {
		if *b, err = s.ReadBinding(ctx, claim); err != nil {
			return err
		}
		for _, check := range checks {
			if err := check(); err != nil {
				return err
			}
		}
		return printBinding(s.out, *b)
	})
}

// sameDisk checks that two bindings have one host volume, and that the file on its disk is intact.
func (s *stage) sameDisk(before, after *lab.Binding, file, text string) step {
	return func(ctx context.Context) error {
		found, err := s.Host.Disks.ReadFile(after.HostVolume.Name, file)
		if err := errors.Join(err, want(file, found, text), want("the host PV's UID", after.HostVolume.UID, before.HostVolume.UID)); err != nil {
			return err
		}
		return s.say(fmt.Sprintf("It is the same disk, and %s still says %q.", file, text))(ctx)
	}
}

// showWarning waits for a Warning event on the tenant's claim that has the phrase.
func (s *stage) showWarning(claim *corev1.PersistentVolumeClaim, phrase string) step {
	return eventually(func(ctx context.Context) error {
		event, err := s.Tenant.FindEvent(ctx, claim, corev1.EventTypeWarning, phrase)
		if err != nil {
			return err
		}
		return printEvent(s.out, event)
	})
}
