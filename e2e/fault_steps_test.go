package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func (w *world) proxyHost() *lab.Proxy {
	w.t.Helper()
	proxy, err := w.syncer.ProxyHost()
	w.must(err)
	return proxy
}

func (w *world) proxyTenant() *lab.Proxy {
	w.t.Helper()
	proxy, err := w.syncer.ProxyTenant()
	w.must(err)
	return proxy
}

// mutateWrites puts a webhook before the syncer's writes to one side, until the test ends.
func (w *world) mutateWrites(s side, mutation lab.Mutation) *lab.Webhook {
	w.t.Helper()
	return w.mutateWritesBy(w.userOn(s), s, mutation)
}

// mutateWritesBy is mutateWrites for any user's writes.
func (w *world) mutateWritesBy(user string, s side, mutation lab.Mutation) *lab.Webhook {
	w.t.Helper()
	hook, err := s.StartWebhook(w.t.Context(), w.unique("policy"), user, mutation)
	w.must(err)
	w.t.Cleanup(func() { w.must(hook.Stop(context.Background())) })
	return hook
}

// userOn is the syncer's name in a side's audit log.
func (w *world) userOn(s side) string {
	if s.Plane == w.tenant.Plane {
		return w.syncer.TenantIdentity.User
	}
	return w.syncer.HostIdentity.User
}

// checkAskedOnly fails if a syncer that has been stopped made any other request than the allowed ones.
func (s side) checkAskedOnly(user string, allowed func(lab.Request) bool) {
	s.t.Helper()
	// A watch is logged when it ends.
	isClaimWatch := func(r lab.Request) bool { return r.Verb == "watch" && r.Resource == "persistentvolumeclaims" }
	s.await(func(context.Context) error {
		requests, err := s.Requests(user)
		return errors.Join(err, same("the watch of claims is in the log", slices.ContainsFunc(requests, isClaimWatch), true))
	})
	s.holds(func(context.Context) error {
		requests, err := s.Requests(user)
		return errors.Join(err, same("requests to the "+s.String(), slices.DeleteFunc(requests, allowed), nil))
	})
}

// claims creates claims of the host's default class.
func (w *world) claims(count int) (claims []*corev1.PersistentVolumeClaim) {
	w.t.Helper()
	for i := range count {
		claims = append(claims, w.claim("data-"+strconv.Itoa(i), manifest.OfClass(lab.DefaultClass)))
	}
	return claims
}

// isBound checks that the claim is Bound on both sides.
func (w *world) isBound(claim *corev1.PersistentVolumeClaim) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := w.syncer.ReadBinding(ctx, claim)
		return err
	}
}

// awaitWarning waits for the syncer's Warning with the reason and each phrase.
func (w *world) awaitWarning(object client.Object, reason string, phrases ...string) (warning corev1.Event) {
	w.t.Helper()
	w.await(func(ctx context.Context) error {
		events, err := w.tenant.Events(ctx, object)
		var others []string
		for _, event := range events {
			if event.Source.Component == eventSource && event.Type == corev1.EventTypeWarning && event.Reason == reason && hasAll(event.Message, phrases) {
				warning = event
				return nil
			}
			others = append(others, event.Reason+": "+event.Message)
		}
		return errors.Join(err, fmt.Errorf("%s has no Warning %s that says %q, only %q", w.tenant.Describe(object), reason, phrases, others))
	})
	return warning
}

// hasProblem checks that the claim's condition has the reason and each phrase.
func (w *world) hasProblem(claim *corev1.PersistentVolumeClaim, reason string, phrases ...string) func(context.Context) error {
	return w.tenant.inState(claim, func() error {
		if problem := condition(claim, syncedCondition); problem == nil || problem.Reason != reason || !hasAll(problem.Message, phrases) {
			return fmt.Errorf("want the problem %s that says %q, got %+v", reason, phrases, problem)
		}
		return nil
	})
}

func hasAll(text string, phrases []string) bool {
	return !slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(text, phrase) })
}
