package plan

import (
	"fmt"
	"strings"

	"github.com/volbridge/volbridge/syncer/internal/view"
)

// State says how far a pair is from settled, and so when and how loudly the tenant is told.
type State uint8

// The states.
const (
	// Settled needs nothing.
	Settled State = iota
	// Retained has no tenant object, and is kept on the host on purpose. It is counted.
	Retained
	// Idle waits as designed, for a pod or a populator. It is told as a Normal event if it lasts.
	Idle
	// Working should pass without help. It is told as a Warning if it lasts.
	Working
	// Stuck needs someone to act. It is told as a Warning at once.
	Stuck
	// Orphaned has no tenant object to tell. It is counted and logged.
	Orphaned
)

func (s State) String() string {
	return [...]string{Settled: "Settled", Retained: "Retained", Idle: "Idle", Working: "Working", Stuck: "Stuck", Orphaned: "Orphaned"}[s]
}

// Reason is a verdict's cause as one word, for events, conditions and metrics.
type Reason string

// Reasons for any kind.
const (
	SyncOff           Reason = "SyncOff"
	RightMissing      Reason = "RightMissing"
	PolicyRefused     Reason = "PolicyRefused"
	NameTaken         Reason = "NameTaken"
	HostRefused       Reason = "HostRefused"
	TenantRefused     Reason = "TenantRefused"
	WriteUndone       Reason = "WriteUndone"
	InvalidSettings   Reason = "InvalidSettings"
	Unreachable       Reason = "Unreachable"
	InternalError     Reason = "InternalError"
	Syncing           Reason = "Syncing"
	Orphan            Reason = "Orphan"
	OrphanDiffers     Reason = "OrphanDiffers"
	Adopted           Reason = "Adopted"
	EditReverted      Reason = "EditReverted"
	InUse             Reason = "InUse"
	HostTerminating   Reason = "HostTerminating"
	KeptOnHost        Reason = "KeptOnHost"
	NamesChanged      Reason = "NamesChanged"
	OtherControlPlane Reason = "OtherControlPlane"
	OtherSyncer       Reason = "OtherSyncer"
)

// Reasons for claims, volumes and snapshots.
const (
	NotSelected           Reason = "NotSelected"
	NotLent               Reason = "NotLent"
	BoundInTenant         Reason = "BoundInTenant"
	NotSupported          Reason = "NotSupported"
	ClassNotFound         Reason = "ClassNotFound"
	NoDefaultClass        Reason = "NoDefaultClass"
	WaitForFirstConsumer  Reason = "WaitForFirstConsumer"
	WaitForPopulator      Reason = "WaitForPopulator"
	Provisioning          Reason = "Provisioning"
	HostProvisionerFailed Reason = "HostProvisionerFailed"
	SourceNotReady        Reason = "SourceNotReady"
	SourceTooLarge        Reason = "SourceTooLarge"
	NoVolumeFits          Reason = "NoVolumeFits"
	VolumeUnavailable     Reason = "VolumeUnavailable"
	VolumeMissing         Reason = "VolumeMissing"
	DiskInUse             Reason = "DiskInUse"
	Crossed               Reason = "Crossed"
	Lost                  Reason = "Lost"
	Resizing              Reason = "Resizing"
	ResizeFailed          Reason = "ResizeFailed"
	Modifying             Reason = "Modifying"
	ModifyFailed          Reason = "ModifyFailed"
	SnapshotFailed        Reason = "SnapshotFailed"
	SnapshotRetained      Reason = "SnapshotRetained"
	RetainNotApplied      Reason = "RetainNotApplied"
	MovePending           Reason = "MovePending"
	ReclaimFailed         Reason = "ReclaimFailed"
	KeptForUndelete       Reason = "KeptForUndelete"
	KeptOverLimit         Reason = "KeptOverLimit"
	Reclaiming            Reason = "Reclaiming"
	TakenOver             Reason = "TakenOver"
	WaitForHostController Reason = "WaitForHostController"
	RestartPods           Reason = "RestartPods"
	ClassDiffers          Reason = "ClassDiffers"
)

// Reasons that only explain and status give.
const (
	SyncerNotRunning Reason = "SyncerNotRunning"
	NodeConflict     Reason = "NodeConflict"
	Paused           Reason = "Paused"
)

// Verdict says where a pair stands. The zero Verdict is a settled pair.
type Verdict struct {
	State  State
	Reason Reason
	// Message gives the cause, and Remedy the setting or step that mends it, each in whole sentences.
	Message, Remedy string
	// Via is the object that the verdict was first about, if that is not the pair's own.
	Via Role
}

// Role is an object's place on the way from a tenant's object to its data, such as "class" or "host volume".
type Role string

// OnHost returns the role of the object's counterpart.
func (r Role) OnHost() Role { return "host " + r }

// Noun is the role in text for people.
func (r Role) Noun() string {
	if word, onHost := strings.CutPrefix(string(r), "host "); onHost {
		return "host " + view.Noun(word)
	}
	return view.Noun(string(r))
}

// Because returns a verdict of this state.
func (s State) Because(reason Reason, format string, args ...any) Verdict {
	return Verdict{State: s, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Mend sets the verdict's remedy.
func (v Verdict) Mend(format string, args ...any) Verdict {
	v.Remedy = fmt.Sprintf(format, args...)
	return v
}

// About returns the verdict as it concerns a claim that depends on another object.
func (v Verdict) About(role Role, name string) Verdict {
	if !v.OK() {
		noun := role.Noun()
		v.Message, v.Via = fmt.Sprintf("%s%s %q is not ready. %s", strings.ToUpper(noun[:1]), noun[1:], name, v.Message), role
	}
	return v
}

// OK reports whether there is nothing to say.
func (v Verdict) OK() bool {
	return v.Reason == ""
}

// Text returns the message and the remedy together.
func (v Verdict) Text() string {
	if v.Remedy == "" {
		return v.Message
	}
	return v.Message + " " + v.Remedy
}
