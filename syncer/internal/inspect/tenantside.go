package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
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
	// unseen always bears on the answer, and denied only if something waits.
	unseen, denied []string
	waits          bool
	// ledger is what the syncer has told of missing claims, and ledgerErr why some of that could not be read.
	ledger    []kind.Leftover
	ledgerErr error
}

// withoutPods spares the list of pods, which only a decision would name.
type withoutPods struct{ view.Reader }

func (withoutPods) Pods(string) []corev1.Pod { return nil }

func (t *tenantSide) look(ctx context.Context, scope Scope) ([]assessment, error) {
	fresh := tenantSide{clusters: cluster.New(t.clusters.Clone(), t.clusters.Tenant, nil), events: map[types.UID][]*corev1.Event{}}
	fresh.clusters.Pods.MaxNamespaces = maxNamespaces
	if err := fresh.load(ctx, scope); err != nil {
		return nil, err
	}
	*t = fresh

	table, v := t.clusters.Kinds, view.View{Env: t.clusters.Env, Reader: withoutPods{t.clusters.Cached(ctx)}}
	var assessments []assessment
	for _, pair := range scope.pick(table, v, t.clusters.Pairs) {
		s := assessment{identity: identify(table, pair)}
		if s.of.Rank == 0 {
			continue
		}
		s.Gathered = s.of.Gather(v, pair.Key)
		if s.Subject = s.Gathered.Subject(); s.Subject != nil {
			s.Verdict = cmp.Or(report.Published(s.Subject, t.events[s.Subject.GetUID()], time.Now()), untold(s.of, s.Subject, time.Now()))
		}
		assessments, t.waits = append(assessments, s), t.waits || s.Verdict.State == plan.Stuck || s.Verdict.State == plan.Working
	}
	return assessments, nil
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
			t.denied = append(t.denied, plural(d.Noun()))
		case err == nil, apierrors.IsForbidden(err), apierrors.IsNotFound(err):
		case d.Switch == nil, scope.asksFor(d.Kind()):
			return err
		default:
			t.unseen = append(t.unseen, unlistedCaveat(d, err))
		}
	}
	return cmp.Or(t.loadLedger(ctx, namespaces), t.loadEvents(ctx, namespaces))
}

func (t *tenantSide) loadLedger(ctx context.Context, namespaces []string) error {
	for _, namespace := range namespaces {
		found, err := report.ReadLedger(ctx, t.clusters.Tenant, namespace)
		if t.ledger = append(t.ledger, found...); apierrors.IsForbidden(err) {
			t.ledgerErr = fmt.Errorf("these credentials may not list the ConfigMaps in %s, which say what disks are kept", cmp.Or(namespace, "the virtual cluster"))
			t.denied = append(t.denied, "the ConfigMaps that list kept disks")
		} else if err != nil {
			return err
		}
	}
	return nil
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
			t.denied = append(t.denied, "the events in "+cmp.Or(namespace, "the virtual cluster"))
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
			Mend("Ask the host's administrator to start `volbridge run`, or to read its log; or, if storage has gone back to vCluster, to run `volbridge release --to vcluster`.")
	}
	return plan.Working.Because(plan.Syncing, "The syncer has said nothing of the %s yet.", of.Noun()).Mend("Ask again in a few seconds.")
}

func (t *tenantSide) leftovers() ([]kind.Leftover, error) {
	v := t.clusters.Cached(context.Background()).View()
	// A claim of an orphan's name has taken it, or says why not.
	return slices.DeleteFunc(slices.Clone(t.ledger), func(l kind.Leftover) bool {
		return !l.IsKept() && !l.Awaited && v.Claim(view.Tenant, client.ObjectKeyFromObject(l.Claim)) != nil
	}), t.ledgerErr
}

func (t *tenantSide) seen() *cluster.Clusters { return t.clusters }

func (t *tenantSide) await(ctx context.Context) error { return pause(ctx, maxPause, nil) }

// caveats are few, since a namespace's user would otherwise read the same ones under every answer.
func (t *tenantSide) caveats() []string {
	if !t.waits {
		return t.unseen
	}
	note := "This is what the syncer last told the virtual cluster. The host's administrator sees more, with --host-namespace."
	if len(t.denied) > 0 {
		note += " These credentials may not list " + strings.Join(t.denied, ", ") + "."
	}
	return append(slices.Clip(t.unseen), note)
}
