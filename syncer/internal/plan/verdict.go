package plan

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	"github.com/volbridge/volbridge/syncer/internal/convert"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// State says how far a pair is from settled, and so when and how loudly the tenant is told.
type State uint8

// The states.
const (
	// Settled needs nothing.
	Settled State = iota
	// Idle waits as designed, for a pod. It is told as a Normal event if it lasts.
	Idle
	// Working should pass without help. It is told as a Warning if it lasts.
	Working
	// Stuck needs someone to act. It is told as a Warning at once.
	Stuck
	// Orphaned has no tenant object to tell. It is counted and logged.
	Orphaned
)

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
	Provisioning          Reason = "Provisioning"
	HostProvisionerFailed Reason = "HostProvisionerFailed"
	SourceNotReady        Reason = "SourceNotReady"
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
	RetainNotApplied      Reason = "RetainNotApplied"
	MovePending           Reason = "MovePending"
	ReclaimFailed         Reason = "ReclaimFailed"
)

// Verdict says where a pair stands. The zero Verdict is a settled pair.
type Verdict struct {
	State  State
	Reason Reason
	// Message gives the cause, and Remedy the setting or step that mends it, each in whole sentences.
	Message, Remedy string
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
func (v Verdict) About(kind, name string) Verdict {
	if !v.OK() {
		v.Message = fmt.Sprintf("%s %q is not ready. %s", kind, name, v.Message)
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

// Refusal turns an error from convert into a verdict. No error gives the zero Verdict.
func Refusal(err error) Verdict {
	if err == nil {
		return Verdict{}
	}
	if refusal, ok := errors.AsType[*convert.RefusalError](err); ok {
		return Verdict{State: Stuck, Reason: PolicyRefused, Message: refusal.Cause, Remedy: refusal.Remedy}
	}
	return Stuck.Because(PolicyRefused, "%v", err)
}

// Off explains why a kind does not reach the host: its setting is off or, failing that, a right is missing.
func Off(enabled bool, setting, resource string) Verdict {
	if !enabled {
		return Stuck.Because(SyncOff, "The tenant's %s are not synced to the host.", resource).
			Mend("Set %s.enabled to true.", setting)
	}
	return Stuck.Because(RightMissing, "%s is on, but the host does not let the syncer manage %s.", setting, resource).
		Mend("Grant it get, list, watch, create, patch and delete on them.")
}

// Misnamed explains an object whose host object is intact under other names. what is the host object's kind.
func Misnamed(env *world.Env, what string, pair *convert.Misnamed) Verdict {
	settings := pair.Settings(env.Names.Tenant)
	return Stuck.Because(NamesChanged, "Host %s %s is intact, but it was synced with %s, and the syncer now runs with other names.", what, world.Pair{Key: pair.Host}.Name(), settings).
		Mend("Start the syncer with %s again. Nothing is changed until then.", settings)
}

// Unreadable explains an object that is left as it was last seen, because the right to read its host object has gone.
func Unreadable(resource string) Verdict {
	return Stuck.Because(RightMissing, "The host no longer lets the syncer read %s, so this is left as it was last seen.", resource).
		Mend("Grant it get, list and watch on them again. The syncer notices by itself.")
}

// Adoption tells of an orphan's data that has gone to a new object. After a lost datastore, or for an object that asked
// for that very data, this is what everyone wants. Otherwise someone may have expected a fresh start.
func Adoption(expected bool, what string, host types.NamespacedName) Verdict {
	if expected {
		return Settled.Because(Adopted, "The %s adopted the orphan %s, which the host kept from an earlier %[1]s of this name, with its data.", what, host)
	}
	return Stuck.Because(Adopted, "The %s adopted the orphan %s, and holds the data of an earlier %[1]s of this name, which went without the syncer seeing it deleted.", what, host).
		Mend("If it was meant to be new, delete it, which deletes that data as its policy says, and make it again.")
}
