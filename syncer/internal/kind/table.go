package kind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Table lists the kinds, each after those that it depends on.
type Table []*Description

// Of returns the description of a kind that the table has.
func (t Table) Of(kind view.Kind) *Description {
	return t[t.index(kind)]
}

func (t Table) index(kind view.Kind) int {
	return slices.IndexFunc(t, func(d *Description) bool { return d.Kind() == kind })
}

// Ranked returns the kinds that commands can name, in the order in which people look for them.
func (t Table) Ranked() Table {
	ranked := slices.DeleteFunc(slices.Clone(t), func(d *Description) bool { return d.Rank == 0 })
	slices.SortFunc(ranked, func(a, b *Description) int { return a.Rank - b.Rank })
	return ranked
}

// Sorted sorts pairs in the order of the table, then by name.
func (t Table) Sorted(pairs []view.Pair) []view.Pair {
	order := map[view.Kind]int{}
	for i, d := range t {
		order[d.Kind()] = i
	}
	slices.SortFunc(pairs, func(a, b view.Pair) int {
		return cmp.Or(order[a.Kind]-order[b.Kind], cmp.Compare(a.Key.Namespace, b.Key.Namespace), cmp.Compare(a.Key.Name, b.Key.Name))
	})
	return pairs
}

// Name returns a pair as messages name it, such as "PVC shop/data".
func (t Table) Name(pair view.Pair) string {
	return t.Of(pair.Kind).Noun() + " " + pair.Name()
}

// PairsOf returns the pairs that an object belongs to.
func (t Table) PairsOf(v view.View, side view.Side, obj client.Object) []view.Pair {
	switch d := t.Of(view.KindOf(obj)); {
	case side == view.Tenant:
		return []view.Pair{{Kind: d.Kind(), Key: client.ObjectKeyFromObject(obj)}}
	case d.HostPairs != nil:
		return d.HostPairs(v, obj)
	}
	return nil
}

// Want notes in env which kinds its settings ask for. The kinds that every cluster has are taken to be served.
func (t Table) Want(env *view.Env) {
	for _, d := range t {
		access := view.Access{Wanted: true}
		if d.Switch != nil {
			_, mode := d.Switch(env.Settings)
			access.Wanted = mode == config.ModeOn || mode == config.ModeAuto
		}
		if access.Wanted && (d.Switch == nil || d.Group == corev1.GroupName) {
			access.Version = [2]string{"v1", "v1"}
		}
		env.Access[d.Kind()] = access
	}
}

// Kept returns the deleted claims that can be undeleted.
func (t Table) Kept(v view.View) (kept []Leftover) {
	for _, d := range t {
		if d.Kept != nil {
			kept = append(kept, d.Kept(v)...)
		}
	}
	return kept
}

// Watch notes in env where each kind is watched, once the APIs and our rights are known.
func (t Table) Watch(env *view.Env) {
	for _, d := range t {
		access := env.Access[d.Kind()]
		inTenant, onHost := access.Version[view.Tenant] != "" && d.Sides != HostIndexOnly, access.Read
		if d.Sides == BothOrNeither && inTenant != onHost {
			inTenant, onHost = false, false
		}
		access.Watched = [2]bool{view.Tenant: inTenant, view.Host: onHost}
		env.Access[d.Kind()] = access
	}
}

// KindNamed returns the kind that kubectl or we call by a name, among those that commands can name.
func (t Table) KindNamed(name string) (*Description, error) {
	for _, d := range t.Ranked() {
		if slices.Contains([]string{d.Short, d.Word, d.Resource, strings.ToLower(string(d.Kind()))}, strings.TrimSuffix(strings.ToLower(name), "."+d.Group)) {
			return d, nil
		}
	}
	return nil, fmt.Errorf("%q names no kind: %s", name, t.howToName())
}

// ParsePair reads KIND/NAME as kubectl does. A namespace may stand before the name.
func (t Table) ParsePair(text string) (view.Pair, error) {
	kind, name, _ := strings.Cut(text, "/")
	var pair view.Pair
	if d, err := t.KindNamed(kind); err == nil {
		pair = view.Named(d.Kind(), name)
		if namespace, name, found := strings.Cut(name, "/"); found && d.Namespaced {
			pair.Key = types.NamespacedName{Namespace: namespace, Name: name}
		}
	}
	if pair.Key.Name == "" || strings.Contains(pair.Key.Name, "/") {
		return view.Pair{}, fmt.Errorf("%q names no object: %s", text, t.howToName())
	}
	return pair, nil
}

func (t Table) howToName() string {
	var forms []string
	for _, d := range t.Ranked() {
		forms = append(forms, d.Short+"/NAME")
	}
	return "write " + strings.Join(forms[:len(forms)-1], ", ") + " or " + forms[len(forms)-1]
}
