package inspect

import (
	"context"
	"fmt"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/convert"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// loadSnapshots reads the snapshots in the namespaces and, only if there are any, their contents and warnings.
func (t *tenantSide) loadSnapshots(ctx context.Context, namespaces []string) error {
	inUse := sets.New[string]()
	for _, namespace := range namespaces {
		err := listEach(ctx, t.api, &snapshotv1.VolumeSnapshotList{}, func(obj client.Object) {
			t.add(obj)
			inUse.Insert(namespace)
		}, client.InNamespace(namespace))
		switch {
		case apierrors.IsNotFound(err):
			return nil // The tenant has no such CRD.
		case apierrors.IsForbidden(err):
			t.hidden.snapshots = true
			t.unseen = append(t.unseen, "The tenant's snapshots, if it has any, could not be seen with these credentials.")
			return nil
		case err != nil:
			return fmt.Errorf("listing the tenant's snapshots: %w", err)
		}
	}
	if inUse.Len() == 0 {
		return nil
	}
	if err := t.loadOptional(ctx, world.Content, "snapshot contents", &t.hidden.contents); err != nil {
		return err
	}
	kind, _ := world.Snapshot.APIKind()
	warnings := client.MatchingFields{"source": "volbridge", "type": corev1.EventTypeWarning, "involvedObject.kind": kind}
	for _, namespace := range sets.List(inUse) {
		if err := t.loadOptional(ctx, world.Event, "events about snapshots", new(bool), client.InNamespace(namespace), warnings); err != nil {
			return err
		}
	}
	return nil
}

func (t *tenantSide) snapshotStanding(pair world.Pair, snapshot *snapshotv1.VolumeSnapshot, now time.Time) standing {
	s := standing{Pair: pair, subject: snapshot, verdict: t.snapshotVerdict(snapshot, now), chain: chain{hidden: t.hidden, snapshot: snapshot, fate: snapshotNoData}}
	s.claim = tenantObject[*corev1.PersistentVolumeClaim](t, world.Claim, convert.SnapshotSource(snapshot))
	s.content = tenantObject[*snapshotv1.VolumeSnapshotContent](t, world.Content, types.NamespacedName{Name: contentNameOf(snapshot)})
	s.nameSnapshotClass()
	if plan.IsHeld(snapshot) {
		s.followContentsPolicy()
	}
	return s
}

// snapshotVerdict believes an event only of a snapshot that evidently waits.
func (t *tenantSide) snapshotVerdict(snapshot *snapshotv1.VolumeSnapshot, now time.Time) plan.Verdict {
	if deleted := snapshot.DeletionTimestamp != nil; deleted && !plan.IsHeld(snapshot) || !deleted && convert.IsReady(snapshot) {
		return plan.Verdict{}
	}
	if verdict := t.lastWarning(snapshot, now); !verdict.OK() {
		return verdict
	}
	since := snapshot.CreationTimestamp.Time
	if snapshot.DeletionTimestamp != nil {
		since = snapshot.DeletionTimestamp.Time
	}
	if now.Sub(since) > longestSilence && (snapshot.DeletionTimestamp != nil || !plan.IsHeld(snapshot)) {
		return plan.Stuck.Because(SyncerNotRunning, "The syncer has neither acted on the snapshot nor said why, so it is probably not running, or does not sync snapshots.").
			Mend("Ask the host's administrator to start `volbridge run` with sync.toHost.volumeSnapshots, or to read its log.")
	}
	return plan.Working.Because(plan.Syncing, "The syncer has said nothing of the snapshot yet.").Mend("Ask again in a few seconds.")
}
