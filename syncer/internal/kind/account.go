package kind

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Account is what explain, status and plan show of a pair.
type Account struct {
	// Verdict is the one that was given, unless the Surroundings show a fault that the syncer does not look for.
	Verdict plan.Verdict
	Chain   []Link
	Details []string
	// Host is the host's half of the pair, or nil.
	Host client.Object
	// Fate says in a sentence what the deletion of the tenant's object does to the data.
	Fate string
	// OnceCreated says what follows the creation of the host's object.
	OnceCreated string
	// Elsewhere completes an error that says that the tenant has no such object.
	Elsewhere string

	// The rest is the pair's row in status. HostName is needed only where it is not Host's.
	HostName, Phase, Size, Class, Node, Volume, Policy string
	BoundBytes                                         int64
	// Inferred says that only a name tells that the host's object is the tenant's.
	Inferred bool
	// Unprotected says that the data would be deleted with the host namespace.
	Unprotected bool
	// Implied says that another pair's row says all there is to say.
	Implied bool
}

// Surroundings is what would cost the syncer too much to read.
type Surroundings interface {
	// PodsUsing returns the tenant's pods that name a claim.
	PodsUsing(claim types.NamespacedName) []*corev1.Pod
	Nodes() []corev1.Node
	// OwnerOfVolume returns the tenant that a host volume belongs to, if the user may read its claim.
	OwnerOfVolume(name string) (owner translate.Tenant, isFound bool)
	// TenantObjects returns all of a kind, in order of name.
	TenantObjects(view.Kind) []client.Object
}

// Link is one step on the way from a tenant's object to its data.
type Link struct {
	Role  plan.Role `json:"role"`
	Name  string    `json:"name,omitempty"`
	State string    `json:"state"`
	// Here marks the step at which the pair waits.
	Here bool `json:"here,omitempty"`
}

// States of a Link that has no object to describe.
const (
	Absent       = "absent"
	NotSeen      = "not seen"
	NotYet       = "none yet"
	SomeoneElses = "someone else's"
)

// ClaimRole is a claim's place in a chain.
const ClaimRole plan.Role = "claim"

// ClaimLink returns a claim's link in a chain.
func ClaimLink(claim *corev1.PersistentVolumeClaim, key types.NamespacedName) Link {
	link := Link{Role: ClaimRole, Name: key.String(), State: Absent}
	if claim != nil {
		link.State = PhaseOf(claim, claim.Status.Phase) + ", " + SizeOf(claim)
		if request := claim.Spec.Resources.Requests.Storage(); claim.Status.Phase == corev1.ClaimBound && request.Cmp(*claim.Status.Capacity.Storage()) > 0 {
			link.State += fmt.Sprintf(" of %s asked for", request)
		}
	}
	return link
}

// SizeOf returns a claim's capacity or, until it has one, its request.
func SizeOf(claim *corev1.PersistentVolumeClaim) string {
	if size := claim.Status.Capacity.Storage(); !size.IsZero() {
		return size.String()
	}
	return claim.Spec.Resources.Requests.Storage().String()
}

// Missing returns the state of an object that was not found.
func Missing(env *view.Env, side view.Side, kind view.Kind) string {
	if env.Watches(side, kind) {
		return Absent
	}
	return NotSeen
}

// Blame marks the link that a verdict is about: the first of the suspects that the chain has, or else its first link.
func Blame(chain []Link, verdict plan.Verdict, suspects ...plan.Role) []Link {
	if verdict.OK() || verdict.State == plan.Retained {
		return chain
	}
	for _, suspect := range append(suspects, chain[0].Role) {
		if i := slices.IndexFunc(chain, func(link Link) bool { return link.Role == suspect }); i >= 0 {
			chain[i].Here = true
			break
		}
	}
	return chain
}

// HostSuspects returns the host's half of a pair as the suspect, for the reasons that any kind has about that half.
// A verdict that was passed on is about the object that it came from.
func HostSuspects(role plan.Role, verdict plan.Verdict) []plan.Role {
	switch verdict.Reason {
	case plan.SyncOff, plan.RightMissing, plan.PolicyRefused, plan.NamesChanged:
		return []plan.Role{verdict.Via.OnHost(), verdict.Via, role.OnHost()}
	case plan.NameTaken, plan.OtherControlPlane, plan.HostRefused, plan.HostTerminating, plan.Lost, plan.OrphanDiffers, plan.KeptOnHost:
		return []plan.Role{role.OnHost()}
	}
	return nil
}

// PhaseOf returns an object's phase as kubectl shows it.
func PhaseOf[Phase ~string](obj client.Object, phase Phase) string {
	if obj.GetDeletionTimestamp() != nil {
		return "Terminating"
	}
	return string(phase)
}

// StandInMark ends the state of an object that stands in for one that we may not read.
func StandInMark(obj client.Object) string {
	if obj.GetLabels()[translate.StandInLabel] != "" {
		return " (stand-in)"
	}
	return ""
}

// MaxListed is how many things of one sort are named before the rest are counted.
const MaxListed = 10

// Listed names the first few items, and counts the rest.
func Listed(items []string) string {
	if len(items) > MaxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:MaxListed], ", "), len(items)-MaxListed)
	}
	return strings.Join(items, ", ")
}

// Arguments names an object as a command takes it, by kubectl's short name for its kind.
func Arguments(short string, key types.NamespacedName) string {
	if key.Namespace == "" {
		return short + "/" + key.Name
	}
	return short + "/" + key.Name + " -n " + key.Namespace
}
