package kind

import (
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Gathered is all that bears on one pair, as plain values. Its methods read nothing more unless they are given a View.
type Gathered interface {
	// Subject returns the tenant's object, or nil.
	Subject() client.Object
	// Sibling returns the tenant's object whose syncer is also that of a subject which none has signed, or nil.
	Sibling() client.Object
	// IsWanted reports whether the settings ask this syncer to serve the subject, so that it must speak up if another does.
	IsWanted() bool
	// Decide returns the next step.
	Decide() plan.Plan
	// HostEvents returns the host's events that the tenant may need.
	HostEvents() []*corev1.Event
	// InTenantNames rewrites the host's names in a text of the host's.
	InTenantNames(string) string

	// Describe gives the chain of objects, the one that a verdict is about, and what a deletion does to the data.
	// It adds details only if it is given Surroundings.
	Describe(view.View, plan.Verdict, Surroundings) Account

	// Leftover returns the data that the pair holds for a claim that has gone, or nil.
	Leftover() *Leftover
	// Recover makes an orphan's tenant object again. The syncer then adopts the orphan, as for any manifest that is applied again.
	Recover(view.View) Step
	// Prune deletes an orphan. One that a tenant's object could still adopt is no orphan: the syncer is only behind.
	Prune(view.View) Step
	// BeforeLeaving returns the next write that the host must get before the syncer is gone for good. givesBack says that
	// another syncer comes, which knows nothing of our holds.
	BeforeLeaving(v view.View, givesBack bool) plan.Plan
	// Release returns the writes to the tenant that must come before our finalizer is removed for good.
	Release() plan.Plan
	// FromVCluster makes the tenant's object ready for vCluster's syncers to be turned off.
	FromVCluster() plan.Plan
	// ToVCluster leaves the marks under which vCluster takes the pair for its own, and returns the host's object.
	ToVCluster() (plan.Plan, client.Object)
}

// OtherSyncer returns the label of the syncer that serves a pair's tenant object, or "" if that is this one, or none.
func OtherSyncer(env *view.Env, in Gathered) string {
	subject := in.Subject()
	if subject == nil {
		return ""
	}
	signer := translate.SignerOf(subject)
	if sibling := in.Sibling(); signer == "" && sibling != nil {
		signer = translate.SignerOf(sibling)
	}
	if signer == env.Names.Label() {
		return ""
	}
	return signer
}

// Defaults has the methods of Gathered that most kinds have nothing to do in.
type Defaults struct{}

// Sibling implements Gathered.
func (Defaults) Sibling() client.Object { return nil }

// IsWanted implements Gathered.
func (Defaults) IsWanted() bool { return false }

// HostEvents implements Gathered.
func (Defaults) HostEvents() []*corev1.Event { return nil }

// InTenantNames implements Gathered.
func (Defaults) InTenantNames(text string) string { return text }

// Leftover implements Gathered.
func (Defaults) Leftover() *Leftover { return nil }

// BeforeLeaving implements Gathered.
func (Defaults) BeforeLeaving(view.View, bool) plan.Plan { return plan.Plan{} }

// Release implements Gathered.
func (Defaults) Release() plan.Plan { return plan.Plan{} }

// FromVCluster implements Gathered.
func (Defaults) FromVCluster() plan.Plan { return plan.Plan{} }

// ToVCluster implements Gathered.
func (Defaults) ToVCluster() (plan.Plan, client.Object) { return plan.Plan{}, nil }

// NoRecord is Defaults for a kind that keeps nothing on the host, and so has no orphans.
type NoRecord struct{ Defaults }

// Describe implements Gathered.
func (NoRecord) Describe(_ view.View, verdict plan.Verdict, _ Surroundings) Account {
	return Account{Verdict: verdict}
}

// Recover implements Gathered.
func (NoRecord) Recover(view.View) Step { return Step{} }

// Prune implements Gathered.
func (NoRecord) Prune(view.View) Step { return Step{} }

// HostOnly is NoRecord for a pair of the host controller's, which has no object in a tenant.
type HostOnly struct{ NoRecord }

// Subject implements Gathered.
func (HostOnly) Subject() client.Object { return nil }

// OrNil keeps a nil pointer from becoming an interface that is not nil.
func OrNil[T any, P interface {
	*T
	client.Object
}](obj P) client.Object {
	if obj == nil {
		return nil
	}
	return obj
}
