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
	key    types.NamespacedName
	word   string
	tenant client.Object
	// frozen has the fields of the tenant's copy that cannot change. It is nil if the host has nothing to show.
	frozen client.Object
	// follow sets the other fields and the metadata. It passes digest on to translate.MarkOffer.
	follow func(offer client.Object, digest string)
}

// shown completes the description of a kind that has the same names on both sides. follow may be nil if all is frozen.
func shown[T client.Object](d kind.Description, frozen func(host T) T, follow func(offer, host T) (annotations map[string]string)) *kind.Description {
	d.Sides = kind.BothOrNeither
	d.HostPairs = func(_ view.View, host client.Object) []view.Pair {
		return []view.Pair{view.Named(d.Kind(), host.GetName())}
	}
	d.Gather = func(v view.View, key types.NamespacedName) kind.Gathered {
		pair := view.Pair{Kind: d.Kind(), Key: key}
		in := input{key: key, word: d.Word, tenant: v.Object(view.Tenant, pair)}
		if host, found := v.Object(view.Host, pair).(T); found {
			in.frozen = frozen(host)
			in.follow = func(offer client.Object, digest string) {
				var annotations map[string]string
				if follow != nil {
					annotations = follow(offer.(T), host)
				}
				translate.MarkOffer(offer, host, annotations, digest)
			}
		}
		return in
	}
	return &d
}

// Subject implements kind.Gathered.
func (in input) Subject() client.Object { return in.tenant }

// Decide implements kind.Gathered. An object that the tenant made is never displaced.
func (in input) Decide() plan.Plan {
	var p plan.Plan
	switch {
	case in.tenant != nil && (!translate.IsOffer(in.tenant) || in.tenant.GetDeletionTimestamp() != nil):
		return p
	case in.frozen == nil && in.tenant != nil:
		return p.Delete(view.Tenant, in.tenant, "the host no longer offers it")
	case in.frozen == nil:
		return p
	}

	frozen, _ := json.Marshal(in.frozen) // It is plain data.
	if in.tenant != nil && !translate.IsOfferOf(in.tenant, string(frozen)) {
		return p.Delete(view.Tenant, in.tenant, "the host's changed in a field that is frozen, so it is shown anew")
	}
	want := cmp.Or(in.tenant, in.frozen).DeepCopyObject().(client.Object)
	want.SetNamespace(in.key.Namespace)
	want.SetName(in.key.Name)
	in.follow(want, string(frozen))
	if in.tenant == nil {
		return p.Create(view.Tenant, want, "show the host's "+in.word)
	}
	return p.Change(view.Tenant, in.tenant, want, "follow the host's "+in.word)
}
