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
	word   string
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
func gatherTenant(v view.View, pair view.Pair, word string) input {
	tenant := v.Object(view.Tenant, pair)
	return input{names: v.Names, key: pair.Key, word: word, tenant: tenant, leaveAlone: tenant != nil && !translate.IsOffer(tenant) && !v.IsVClustersCopy(tenant)}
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
	d.HostPairs = func(v view.View, host client.Object) []view.Pair {
		return []view.Pair{view.Named(d.Kind(), v.Catalogue(d.Kind()).TenantName(host.GetName()))}
	}
	d.ConfiguredPairs = func(env *view.Env) (pairs []view.Pair) {
		for _, name := range env.Catalogue(d.Kind()).MappedNames() {
			pairs = append(pairs, view.Named(d.Kind(), name))
		}
		return pairs
	}
	d.Gather = func(v view.View, key types.NamespacedName) kind.Gathered { return s.gather(v, &d, key) }
	return &d
}

func (s shown[T]) gather(v view.View, d *kind.Description, key types.NamespacedName) input {
	in := gatherTenant(v, view.Pair{Kind: d.Kind(), Key: key}, d.Word)
	catalogue, offer := v.Catalogue(d.Kind()), view.OfferUnder[T](v, d.Kind(), key.Name)
	wasReal := in.tenant != nil && in.tenant.GetLabels()[translate.StandInLabel] == ""
	switch readable := v.Access[d.Kind()].Read; {
	case in.leaveAlone, !v.Watches(view.Tenant, d.Kind()) || !v.Serves(view.Host, d.Kind()):
		in.leaveAlone = true
	case !readable && wasReal:
		// That we cannot read a class is no cause to withdraw it, if the settings may still offer it.
		in.leaveAlone = offer != nil || catalogue.HasSelector()
	case offer == nil:
		if hostName := catalogue.MappedTo(key.Name); hostName != "" {
			setting, _ := d.Switch(v.Settings)
			in.unmet = plan.Stuck.Because(plan.ClassNotFound, "%s %q is to be offered as %q, but the host has no such class.", d.Kind(), hostName, key.Name).
				Mend("Create it, or correct %s.mappings.", setting)
		}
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
	var p plan.Plan
	switch {
	case in.leaveAlone, in.tenant != nil && in.tenant.GetDeletionTimestamp() != nil:
		return p
	case in.tenant != nil && !translate.IsOffer(in.tenant):
		return p.Delete(view.Tenant, in.tenant, "vCluster's copy no longer follows the host")
	case in.frozen == nil && in.tenant != nil:
		return p.Delete(view.Tenant, in.tenant, "the host no longer offers it")
	case in.frozen == nil:
		return p.Saying(in.unmet)
	}

	frozen, _ := json.Marshal(in.frozen) // It is plain data.
	if in.tenant != nil && !translate.IsOfferOf(in.tenant, string(frozen)) {
		return p.Delete(view.Tenant, in.tenant, "the host's changed in a field that is frozen, so it is shown anew")
	}
	want := cmp.Or(in.tenant, in.frozen).DeepCopyObject().(client.Object)
	want.SetNamespace(in.key.Namespace)
	want.SetName(in.key.Name)
	in.follow(want, string(frozen))
	in.names.Sign(want)
	if in.tenant == nil {
		return p.Create(view.Tenant, want, "show the host's "+in.word)
	}
	return p.Change(view.Tenant, in.tenant, want, "follow the host's "+in.word)
}
