package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/convert"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

const (
	// longestSilence is more than a running syncer takes to hold a new claim, or to say why it does not.
	longestSilence = 30 * time.Second
	// eventLifetime is more than the time after which the syncer repeats a verdict that still holds.
	eventLifetime = 11 * time.Minute
)

// tenantSide has no host to decide with, and goes by what the syncer has told the tenant.
type tenantSide struct {
	api    *cluster.API
	around *surroundings

	objects map[world.Pair]client.Object
	// lastEvent is the syncer's latest warning about each volume, class and snapshot.
	lastEvent map[types.UID]*corev1.Event
	hidden    hidden
	unseen    []string
}

func (t *tenantSide) look(ctx context.Context, scope Scope) ([]standing, error) {
	if err := t.load(ctx, scope); err != nil {
		return nil, err
	}
	if t.hidden.snapshots && scope.asksFor(world.Snapshot) {
		return nil, errors.New("these credentials may not list each snapshot in the tenant")
	}
	all := func() []world.Pair { return world.SortedPairs(slices.Collect(maps.Keys(t.objects))) }
	var standings []standing
	for _, pair := range scope.pick(all, t.heldIn) {
		if pair.Kind == world.Volume && t.hidden.volumes || pair.Kind == world.Class && t.hidden.classes {
			return nil, fmt.Errorf("these credentials may not list each %s in the tenant", pair.Kind)
		}
		standings = append(standings, t.standingOf(pair, time.Now()))
	}
	return standings, nil
}

func (t *tenantSide) load(ctx context.Context, scope Scope) error {
	t.around.forget()
	fresh := tenantSide{api: t.api, around: t.around, objects: map[world.Pair]client.Object{}, lastEvent: map[types.UID]*corev1.Event{}}
	fresh.hidden = hidden{host: true, hostVolumes: true, hostClasses: true}
	loadClaims := func(namespace string) error {
		return listEach(ctx, t.api, &corev1.PersistentVolumeClaimList{}, fresh.add, client.InNamespace(namespace))
	}

	var err error
	namespaces := scope.claimNamespaces()
	for _, namespace := range namespaces {
		err = cmp.Or(err, loadClaims(namespace))
	}
	if apierrors.IsForbidden(err) && slices.Contains(namespaces, metav1.NamespaceAll) {
		namespaces, err = []string{scope.Home}, loadClaims(scope.Home)
		fresh.unseen = append(fresh.unseen, fmt.Sprintf("Only the claims in namespace %s could be seen.", scope.Home))
	}
	if err != nil {
		return fmt.Errorf("listing each claim in the tenant: %w", err)
	}
	err = cmp.Or(
		fresh.loadOptional(ctx, world.Volume, "volumes", &fresh.hidden.volumes),
		fresh.loadOptional(ctx, world.Class, "classes", &fresh.hidden.classes),
		fresh.loadOptional(ctx, world.Event, "events about volumes and classes", new(bool),
			client.InNamespace(metav1.NamespaceDefault), client.MatchingFields{"source": "volbridge", "type": corev1.EventTypeWarning}),
		fresh.loadSnapshots(ctx, namespaces),
	)
	if err == nil {
		*t = fresh
	}
	return err
}

// loadOptional lists a kind that we can do without, and sets hidden if we may not.
func (t *tenantSide) loadOptional(ctx context.Context, kind world.Kind, what string, hidden *bool, options ...client.ListOption) error {
	_, list := kind.New()
	switch err := listEach(ctx, t.api, list, t.add, options...); {
	case apierrors.IsForbidden(err):
		*hidden = true
		t.unseen = append(t.unseen, "The tenant's "+what+" could not be seen with these credentials.")
	case err != nil:
		return fmt.Errorf("listing the tenant's %s: %w", what, err)
	}
	return nil
}

func (t *tenantSide) add(obj client.Object) {
	event, isEvent := obj.(*corev1.Event)
	if !isEvent {
		t.objects[world.Pair{Kind: world.KindOf(obj), Key: client.ObjectKeyFromObject(obj)}] = obj
	} else if last := t.lastEvent[event.InvolvedObject.UID]; last == nil || !event.LastTimestamp.Before(&last.LastTimestamp) {
		t.lastEvent[event.InvolvedObject.UID] = event
	}
}

func tenantObject[T client.Object](t *tenantSide, kind world.Kind, key types.NamespacedName) T {
	obj, _ := t.objects[world.Pair{Kind: kind, Key: key}].(T)
	return obj
}

func (t *tenantSide) heldIn(name string) string {
	return convert.Referent(tenantObject[*corev1.PersistentVolume](t, world.Volume, types.NamespacedName{Name: name}).Spec.ClaimRef).Namespace
}

func (t *tenantSide) standingOf(pair world.Pair, now time.Time) standing {
	s := standing{Pair: pair, subject: t.objects[pair], chain: chain{hidden: t.hidden}}
	switch obj := s.subject.(type) {
	case *snapshotv1.VolumeSnapshot:
		return t.snapshotStanding(pair, obj, now)
	case *corev1.PersistentVolumeClaim:
		s.claim, s.volumeName, s.className = obj, obj.Spec.VolumeName, storagevolume.GetPersistentVolumeClaimClass(obj)
		s.lent, s.verdict = convert.LentFrom(obj) != "", cmp.Or(told(obj), untold(obj, now))
	case *corev1.PersistentVolume:
		s.volumeName, s.className = obj.Name, storagevolume.GetPersistentVolumeClass(obj)
		s.claim = tenantObject[*corev1.PersistentVolumeClaim](t, world.Claim, convert.Referent(obj.Spec.ClaimRef).Key())
		s.verdict = t.eventVerdict(obj, convert.IsCopy(obj), now)
	case *storagev1.StorageClass:
		s.className = obj.Name
		s.verdict = t.eventVerdict(obj, convert.IsOffer(obj), now)
	}
	s.volume = tenantObject[*corev1.PersistentVolume](t, world.Volume, types.NamespacedName{Name: s.volumeName})
	s.class = tenantObject[*storagev1.StorageClass](t, world.Class, types.NamespacedName{Name: s.className})
	if s.volume != nil {
		s.policy = s.volume.Spec.PersistentVolumeReclaimPolicy
	}
	// The host may have a disk for a claim that we hold, before the tenant is shown it.
	if s.fate = fateUnder(s.policy); s.volumeName == "" && (s.claim == nil || !plan.IsHeld(s.claim)) {
		s.fate = noData
	}
	return s
}

// untold is the verdict on a claim that the syncer has not spoken of.
func untold(claim *corev1.PersistentVolumeClaim, now time.Time) plan.Verdict {
	deleted := claim.DeletionTimestamp
	switch {
	case deleted == nil && claim.Status.Phase == corev1.ClaimBound, deleted != nil && !plan.IsHeld(claim):
		return plan.Verdict{}
	case deleted != nil && now.Sub(deleted.Time) > longestSilence,
		!plan.IsHeld(claim) && now.Sub(claim.CreationTimestamp.Time) > longestSilence:
		return plan.Stuck.Because(SyncerNotRunning, "The syncer has neither acted on the claim nor said why, so it is probably not running.").
			Mend("Ask the host's administrator to start `volbridge run`, or to read its log.")
	}
	return plan.Working.Because(plan.Syncing, "The syncer has said nothing of the claim yet.").Mend("Ask again in a few seconds.")
}

// eventVerdict goes by events, which outlive their cause. So it believes one only of an object that has
// evidently not reached the host, or not left it.
func (t *tenantSide) eventVerdict(obj client.Object, fromHost bool, now time.Time) plan.Verdict {
	if synced := (fromHost || plan.IsHeld(obj)) && obj.GetDeletionTimestamp() == nil; synced {
		return plan.Verdict{}
	}
	return t.lastWarning(obj, now)
}

func (t *tenantSide) lastWarning(obj client.Object, now time.Time) plan.Verdict {
	event := t.lastEvent[obj.GetUID()]
	if event == nil || now.Sub(event.LastTimestamp.Time) > eventLifetime {
		return plan.Verdict{}
	}
	return plan.Verdict{State: stateOf(plan.Reason(event.Reason)), Reason: plan.Reason(event.Reason), Message: event.Message}
}

func (t *tenantSide) await(ctx context.Context) error { return pause(ctx, maxPause) }

func (t *tenantSide) tenantObjects(kind world.Kind) []client.Object {
	var objects []client.Object
	for _, pair := range world.SortedPairs(slices.Collect(maps.Keys(t.objects))) {
		if pair.Kind == kind {
			objects = append(objects, t.objects[pair])
		}
	}
	return objects
}

func (t *tenantSide) caveats() []string {
	return append([]string{"The host could not be seen: its claims, volumes and orphans are left out, and each verdict is the syncer's last word. " +
		"To see it, give --name, --host-namespace and --host-kubeconfig."}, t.unseen...)
}
