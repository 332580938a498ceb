// Package inspect says where pairs stand and why, and what the syncer would write. It changes nothing.
//
// Verdicts come from package decide, or from the syncer's own word in the tenant. This package adds only what
// the syncer cannot say, or what would cost it too much.
package inspect

import (
	"context"
	"slices"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/world"
	"github.com/volbridge/volbridge/translate"
)

// Reasons that the syncer never gives.
const (
	SyncerNotRunning plan.Reason = "SyncerNotRunning"
	NodeConflict     plan.Reason = "NodeConflict"
)

// source is both clusters, or the tenant alone.
type source interface {
	// look returns where the pairs in scope stand.
	look(context.Context, Scope) ([]standing, error)
	// await returns when another look may find something else.
	await(context.Context) error
	// tenantObjects returns the tenant's objects of a kind, in order of name.
	tenantObjects(world.Kind) []client.Object
	// caveats say what could not be seen, or was assumed.
	caveats() []string
}

// standing is where one pair stands.
type standing struct {
	world.Pair
	chain
	// subject is the tenant's object, or nil.
	subject client.Object
	verdict plan.Verdict
	// writes are those that the syncer has yet to make.
	writes []plan.Write
	// refused says that the verdict is a server's answer to one of the writes.
	refused bool
	// unproven says that there are writes to make, and no sign yet of whether a syncer makes them.
	unproven bool
}

// exists reports whether there is anything to say of the pair. Contents and facts of the host's are news only until settled.
func (s standing) exists() bool {
	return s.subject != nil && slices.Contains(kinds(), s.Kind) || !s.verdict.OK() || len(s.writes) > 0
}

// waits reports whether a pipeline should wait for the pair. No wait brings a pod, or an orphan's owner.
func (s standing) waits() bool {
	return len(s.writes) > 0 || s.verdict.State == plan.Working || s.verdict.State == plan.Stuck
}

func (s standing) terminating() bool {
	return s.subject != nil && s.subject.GetDeletionTimestamp() != nil
}

// chain is the objects between a tenant's object and its disk. Those that are absent, or cannot be seen, are nil.
type chain struct {
	claim, hostClaim   *corev1.PersistentVolumeClaim
	volume, hostVolume *corev1.PersistentVolume
	class, hostClass   *storagev1.StorageClass
	// hostSnapshot is nil if it is someone else's.
	snapshot, hostSnapshot *snapshotv1.VolumeSnapshot
	content, hostContent   *snapshotv1.VolumeSnapshotContent

	// The names are known even where the objects are not.
	className, hostClassName, volumeName, hostVolumeName, hostClaimName, hostSnapshotName string

	// foreign says that the host's claim or snapshot of this name is someone else's.
	foreign bool
	// lent says that the claim only shows one that belongs to the host.
	lent bool
	// withheld says that the host has a class of the name, and the settings do not offer it.
	withheld bool
	// hidden says which objects cannot be seen.
	hidden hidden

	// policy is what the host does with the data once its claim or snapshot has gone, or "" if that is not known.
	policy corev1.PersistentVolumeReclaimPolicy
	// fate is what the deletion of a snapshot, or of a claim that is being deleted, does to its data.
	fate fate
}

type hidden struct{ host, hostVolumes, hostClasses, hostContents, volumes, classes, snapshots, contents bool }

// disk is the truest volume that can be seen.
func (c chain) disk() *corev1.PersistentVolume {
	if c.hostVolume != nil {
		return c.hostVolume
	}
	return c.volume
}

// told returns the syncer's last word on a claim.
func told(claim *corev1.PersistentVolumeClaim) plan.Verdict {
	if condition := conditionOf(claim, translate.SyncedCondition); condition != nil {
		reason := plan.Reason(condition.Reason)
		state := stateOf(reason)
		if reason == plan.Resizing && conditionOf(claim, corev1.PersistentVolumeClaimFileSystemResizePending) != nil {
			state = plan.Idle
		}
		return plan.Verdict{State: state, Reason: reason, Message: condition.Message}
	}
	return plan.Verdict{}
}

// stateOf returns a reason's usual state: conditions and events carry the reason alone.
func stateOf(reason plan.Reason) plan.State {
	switch reason {
	case plan.WaitForFirstConsumer:
		return plan.Idle
	case plan.Syncing, plan.Provisioning, plan.Resizing, plan.Modifying, plan.InUse, plan.HostTerminating, plan.NotSelected, plan.Unreachable:
		return plan.Working
	}
	return plan.Stuck
}

func conditionOf(claim *corev1.PersistentVolumeClaim, name corev1.PersistentVolumeClaimConditionType) *corev1.PersistentVolumeClaimCondition {
	if claim == nil {
		return nil
	}
	for i, condition := range claim.Status.Conditions {
		if condition.Type == name {
			return &claim.Status.Conditions[i]
		}
	}
	return nil
}

func stateName(state plan.State) string {
	return [...]string{plan.Settled: "Settled", plan.Idle: "Idle", plan.Working: "Working", plan.Stuck: "Stuck", plan.Orphaned: "Orphaned"}[state]
}
