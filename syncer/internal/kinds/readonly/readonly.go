// Package readonly shows the tenant the host objects that it can only read: attributes classes, snapshot classes,
// and what a scheduler needs to know of CSI drivers, nodes and capacities.
package readonly

import (
	"cmp"
	"encoding/json"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// input is everything that bears on one such object. Absent objects are nil.
type input struct {
	kind.NoRecord
	names  translate.Translator
	key    types.NamespacedName
	kind   view.Kind
	tenant client.Object
	// leaveAlone says that the tenant made the object, or that we cannot tell what the host has.
	leaveAlone bool
	// frozen has the fields of the tenant's copy that cannot change. It is nil if the host has nothing to show.
	frozen client.Object
	// follow sets the other fields and the metadata. It passes digest on to translate.MarkOffer.
	follow func(offer client.Object, digest string)
	// unmet speaks up for a mapping that names a class which the host does not have.
	unmet plan.Verdict
}

// gatherTenant counts a copy that vCluster has left as an offer of ours.
func gatherTenant(v view.View, pair view.Pair) input {
	tenant := v.Object(view.Tenant, pair)
	return input{names: v.Names, key: pair.Key, kind: pair.Kind, tenant: tenant, leaveAlone: tenant != nil && !translate.IsOffer(tenant) && !v.IsVClustersCopy(tenant)}
}

// shown says how a kind with no namespace is shown, under the names that its catalogue gives.
type shown[T client.Object] struct {
	frozen func(host T) T
	// follow is nil if all is frozen.
	follow func(offer, host T) (annotations map[string]string)
	// standIn is shown for a class in the mappings that we may not read.
	standIn T
}

// describe completes the kind's description.
func (s shown[T]) describe(d kind.Description) *kind.Description {
	d.HostPairs = kind.OfferedPair
	d.ConfiguredPairs = func(env *view.Env) []view.Pair { return kind.MappedPairs(env, d.Kind()) }
	d.Gather = func(v view.View, key types.NamespacedName) kind.Gathered { return s.gather(v, &d, key) }
	return &d
}

func (s shown[T]) gather(v view.View, d *kind.Description, key types.NamespacedName) input {
	in := gatherTenant(v, view.Pair{Kind: d.Kind(), Key: key})
	catalogue, offer := v.Catalogue(d.Kind()), view.OfferUnder[T](v, d.Kind(), key.Name)
	wasReal := in.tenant != nil && in.tenant.GetLabels()[translate.StandInLabel] == ""
	switch readable := v.Access[d.Kind()].Read; {
	case in.leaveAlone, !v.Watches(view.Tenant, d.Kind()) || !v.Serves(view.Host, d.Kind()):
		in.leaveAlone = true
	case !readable && wasReal:
		// That we cannot read a class is no cause to withdraw it, if the settings may still offer it.
		in.leaveAlone = offer != nil || catalogue.HasSelector()
	case offer == nil:
		setting, _ := d.Switch(v.Settings)
		in.unmet = kind.UnmetMapping(v.Env, d.Kind(), key.Name, setting)
	case readable:
		s.show(&in, offer.Class)
	case offer.Mapped:
		s.show(&in, s.standIn)
	}
	return in
}

func (s shown[T]) show(in *input, host T) {
	in.frozen = s.frozen(host)
	in.follow = func(offer client.Object, digest string) {
		var annotations map[string]string
		if s.follow != nil {
			annotations = s.follow(offer.(T), host)
		}
		translate.MarkOffer(offer, host, annotations, digest)
	}
}

// Subject implements kind.Gathered.
func (in input) Subject() client.Object { return in.tenant }

// Decide implements kind.Gathered. An object that the tenant made is never displaced.
func (in input) Decide() plan.Plan {
	offer := kind.Offer{Present: in.tenant, Noun: string(in.kind)}
	switch {
	case in.leaveAlone:
		return plan.Plan{}
	case in.tenant == nil && in.frozen == nil:
		return plan.Say(in.unmet)
	case in.tenant != nil && !translate.IsOffer(in.tenant):
		return plan.Plan{}.Delete(view.Tenant, in.tenant, "vCluster's copy no longer follows the host")
	case in.frozen != nil:
		frozen, _ := json.Marshal(in.frozen) // It is plain data.
		offer.IsOutdated = in.tenant != nil && !translate.IsOfferOf(in.tenant, string(frozen))
		offer.Wanted = cmp.Or(in.tenant, in.frozen).DeepCopyObject().(client.Object)
		offer.Wanted.SetNamespace(in.key.Namespace)
		offer.Wanted.SetName(in.key.Name)
		in.follow(offer.Wanted, string(frozen))
		in.names.Sign(offer.Wanted)
	}
	return offer.Decide()
}
