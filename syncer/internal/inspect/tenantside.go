package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/report"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// longestSilence is more than a running syncer takes to hold a new claim, or to say why it does not.
const longestSilence = 30 * time.Second

// tenantSide has no host to decide with, and goes by what the syncer has told the tenant.
type tenantSide struct {
	// clusters has the kinds that the last look could list.
	clusters *cluster.Clusters
	// events are the syncer's, by the UID of their object.
	events map[types.UID][]*corev1.Event
	unseen []string
}

// withoutPods spares the list of pods, which only a decision would name.
type withoutPods struct{ view.Reader }

func (withoutPods) Pods(string) []corev1.Pod { return nil }

func (t *tenantSide) look(ctx context.Context, scope Scope) ([]standing, error) {
	fresh := tenantSide{clusters: cluster.New(t.clusters.Clone(), t.clusters.Tenant, nil), events: map[types.UID][]*corev1.Event{}}
	fresh.clusters.Pods.MaxNamespaces = maxNamespaces
	if err := fresh.load(ctx, scope); err != nil {
		return nil, err
	}
	*t = fresh

	table, v := t.clusters.Kinds, view.View{Env: t.clusters.Env, Reader: withoutPods{t.clusters.Cached(ctx)}}
	var standings []standing
	for _, pair := range scope.pick(table, v, t.clusters.Pairs) {
		s := standing{identity: identify(table, pair)}
		if s.of.Rank == 0 {
			continue
		}
		s.Gathered = s.of.Gather(v, pair.Key)
		if s.Subject = s.Gathered.Subject(); s.Subject != nil {
			s.Verdict = cmp.Or(report.Published(s.Subject, t.events[s.Subject.GetUID()], time.Now()), untold(s.of, s.Subject, time.Now()))
		}
		standings = append(standings, s)
	}
	return standings, nil
}

func (t *tenantSide) load(ctx context.Context, scope Scope) (err error) {
	namespaces := scope.namespaces()
	// Nothing can be said without the first kind. A user who may not list it everywhere gets their own namespace.
	first := t.clusters.Kinds.Ranked()[0]
	if err = t.clusters.LoadNamespaces(ctx, first, namespaces); apierrors.IsForbidden(err) && slices.Contains(namespaces, metav1.NamespaceAll) {
		namespaces = []string{scope.Home}
		err = t.clusters.LoadNamespaces(ctx, first, namespaces)
		t.unseen = append(t.unseen, fmt.Sprintf("Only the %s in namespace %s could be seen.", plural(first.Noun()), scope.Home))
	}
	if err != nil {
		return err
	}

	for _, d := range t.clusters.Kinds {
		if d == first || d.Sides != kind.EitherSide {
			continue
		}
		switch err := t.clusters.LoadNamespaces(ctx, d, namespaces); {
		case apierrors.IsForbidden(err) && scope.asksFor(d.Kind()):
			return fmt.Errorf("these credentials may not list each %s in the virtual cluster", d.Noun())
		case apierrors.IsForbidden(err) && d.Rank > 0:
			t.unseen = append(t.unseen, "The virtual cluster's "+plural(d.Noun())+" could not be seen with these credentials.")
		case err == nil, apierrors.IsForbidden(err), apierrors.IsNotFound(err):
		case d.Switch == nil, scope.asksFor(d.Kind()):
			return err
		default:
			t.unseen = append(t.unseen, unlistedCaveat(d, err))
		}
	}
	return t.loadEvents(ctx, namespaces)
}

func (t *tenantSide) loadEvents(ctx context.Context, namespaces []string) error {
	if !slices.Contains(namespaces, metav1.NamespaceAll) {
		namespaces = sets.List(sets.New(namespaces...).Insert(report.NamespaceFor("")))
	}
	add := func(obj client.Object) {
		event := obj.(*corev1.Event)
		t.events[event.InvolvedObject.UID] = append(t.events[event.InvolvedObject.UID], event)
	}
	for _, namespace := range namespaces {
		switch _, err := t.clusters.Tenant.ListEach(ctx, &corev1.EventList{}, add, client.InNamespace(namespace), report.Source()); {
		case apierrors.IsForbidden(err):
			t.unseen = append(t.unseen, fmt.Sprintf("The events in %s could not be seen with these credentials.", cmp.Or(namespace, "the virtual cluster")))
		case err != nil:
			return fmt.Errorf("listing the virtual cluster's events: %w", err)
		}
	}
	return nil
}

// untold is the verdict on an object that asks for data, and that the syncer has not spoken of.
func untold(of *kind.Description, obj client.Object, now time.Time) plan.Verdict {
	deleted, held := obj.GetDeletionTimestamp(), plan.HasFinalizer(obj)
	switch {
	case of.Waits == nil, deleted == nil && !of.Waits(obj), deleted != nil && !held:
		return plan.Verdict{}
	case deleted != nil && now.Sub(deleted.Time) > longestSilence, !held && now.Sub(obj.GetCreationTimestamp().Time) > longestSilence:
		return plan.Stuck.Because(plan.SyncerNotRunning, "The syncer has neither acted on the %s nor said why, so it is probably not running, or does not sync %s.", of.Noun(), plural(of.Noun())).
			Mend("Ask the host's administrator to start `volbridge run`, or to read its log.")
	}
	return plan.Working.Because(plan.Syncing, "The syncer has said nothing of the %s yet.", of.Noun()).Mend("Ask again in a few seconds.")
}

func (t *tenantSide) leftovers() (found []kind.Leftover) {
	v := t.clusters.Cached(context.Background()).View()
	for _, events := range t.events {
		for _, event := range events {
			// A claim of an orphan's name has taken it, or says why not.
			if l := report.LeftoverIn(event, time.Now()); l != nil && (l.IsKept() || v.Claim(view.Tenant, client.ObjectKeyFromObject(l.Claim)) == nil) {
				found = append(found, *l)
			}
		}
	}
	return found
}

func (t *tenantSide) seen() *cluster.Clusters { return t.clusters }

func (t *tenantSide) await(ctx context.Context) error { return pause(ctx, maxPause, nil) }

func (t *tenantSide) caveats() []string {
	return append([]string{"The host cluster could not be seen, so this is what the syncer last told the virtual cluster. " +
		"To see both, give --host-namespace with the host as the current context."}, t.unseen...)
}
