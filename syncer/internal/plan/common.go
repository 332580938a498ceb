package plan

import (
	"fmt"

	"errors"

	"k8s.io/apimachinery/pkg/types"

	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Refusal turns an error from translate into a verdict. No error gives the zero Verdict.
func Refusal(err error) Verdict {
	if err == nil {
		return Verdict{}
	}
	if refusal, ok := errors.AsType[*translate.RefusalError](err); ok {
		return Verdict{State: Stuck, Reason: PolicyRefused, Message: refusal.Cause, Remedy: refusal.Remedy}
	}
	return Stuck.Because(PolicyRefused, "%v", err)
}

// Off explains why a kind does not reach the host: its setting is off or, failing that, a right is missing.
func Off(enabled bool, setting, resource string) Verdict {
	if !enabled {
		return Stuck.Because(SyncOff, "The virtual cluster's %s are not synced to the host.", resource).
			Mend("Set %s.enabled to true.", setting)
	}
	return Stuck.Because(RightMissing, "%s is on, but the host does not let the syncer manage %s.", setting, resource).
		Mend("Grant it get, list, watch, create, patch and delete on them.")
}

// Misnamed explains an object whose host object is intact under other names. what is the host object's kind.
func Misnamed(env *view.Env, what string, pair *view.Misnamed) Verdict {
	settings := pair.Settings(env.Names.Tenant)
	return Stuck.Because(NamesChanged, "Host %s %s is intact, but it was synced with %s, and the syncer now runs with other names.", what, view.Pair{Key: pair.Host}.Name(), settings).
		Mend("Start the syncer with %s again. Nothing is changed until then.", settings)
}

// Unreadable explains an object that is left as it was last seen, because the right to read its host object has gone.
func Unreadable(resource string) Verdict {
	return Stuck.Because(RightMissing, "The host cluster no longer lets the syncer read %s, so this is left as it was last seen.", resource).
		Mend("Grant it get, list and watch on them again. The syncer notices by itself.")
}

// Adoption tells of an orphan's data that has gone to a new object. After a lost datastore, or for an object that asked
// for that very data, this is what everyone wants. Otherwise someone may have expected a fresh start.
func Adoption(expected bool, what string, host types.NamespacedName) Verdict {
	if expected {
		return Settled.Because(Adopted, "The %s adopted the orphan %s, which the host kept from an earlier %[1]s of this name, with its data.", what, host)
	}
	return Stuck.Because(Adopted, "The %s adopted the orphan %s, and holds the data of an earlier %[1]s of this name, which went without the syncer seeing it deleted.", what, host).
		Mend("If it was meant to be new, delete it, which deletes that data as its policy says, and recreate it.")
}

// LeftAsOrphan is the verdict on a host object whose tenant object has gone. object is how a command names that.
func LeftAsOrphan(object, format string, args ...any) Verdict {
	return Orphaned.Because(Orphan, format, args...).Mend("%s", RecoverOrPrune(object))
}

// RecoverOrPrune is the remedy for one orphan. It names that, since advice to prune must not reach any other.
func RecoverOrPrune(object string) string {
	return fmt.Sprintf("Bring it back with `volbridge recover %s`, or delete it with `volbridge prune %[1]s`.", object)
}
