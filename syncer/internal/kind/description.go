// Package kind says what a kind's package must tell of itself. The packages that watch, queue, inspect, repair and count
// know kinds only through these types.
package kind

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Description is all there is to know of a kind. A function that is nil does nothing, unless its comment says otherwise.
type Description struct {
	// Object and List are empty values of the kind's Go types.
	Object client.Object
	List   client.ObjectList
	// Group, Resource and Namespaced are Kubernetes'. Beta says that an older cluster may serve the same type as v1beta1.
	Group, Resource  string
	Namespaced, Beta bool
	// CRD, if set, returns what is installed in a tenant that lacks the kind.
	CRD func() []byte
	// Word is our name for the kind, and Short kubectl's.
	Word, Short string
	// Rank is the kind's place in what status prints, from 1. A kind with none cannot be named in a command.
	Rank int

	// Switch returns the setting that turns the kind on, and how it is set. A kind with none is always watched.
	Switch func(config.Settings) (setting string, mode config.Mode)
	// Writes says which rights on the host, beyond reading, are of use.
	Writes func(config.Settings) (patch, create bool)
	// Shortfalls says what missing rights turn off. With none, the whole kind is said to be off.
	Shortfalls func(*view.Env) []Shortfall
	// Sides says where the kind is watched.
	Sides Sides
	// WithClaims says that the host's objects are read only in the namespaces of our claims.
	WithClaims bool
	// HostFields narrows what is read on the host.
	HostFields fields.Selector

	// FollowsOwn reports whether the syncer hears only of the host objects that have our label, or that it reads by name.
	FollowsOwn func(*view.Env) bool
	// IsMany says that a tenant has about as many of these as it has claims, so that a command about one claim does not list them.
	IsMany bool
	// FieldsFor selects, on the server, the objects that Terms puts under a term.
	FieldsFor func(term string) fields.Selector
	// Trim returns a host object without what no decision reads.
	Trim func(*view.Env, client.Object) client.Object
	// Terms returns the terms under which view.Find finds an object, so that no decision scans a collection.
	Terms func(*view.Env, view.Side, client.Object) []string
	// HostPairs returns the pairs to which a host object can give work though they have read nothing yet.
	HostPairs func(view.View, client.Object) []view.Pair
	// ConfiguredPairs returns the pairs that the settings call for, whatever objects there are.
	ConfiguredPairs func(*view.Env) []view.Pair
	// IsChatter reports whether a change to an object matters only to a pair that has waited long.
	IsChatter func(client.Object) bool
	// WithStatus returns a copy of an object with another's status. A kind that has it is written to the tenant whole,
	// which costs the API server less than a patch.
	WithStatus func(obj, from client.Object) client.Object

	// Gather reads all that bears on a pair. A kind with none forms no pairs.
	Gather func(view.View, types.NamespacedName) Gathered
	// Kept returns the deleted claims that can be undeleted from objects of this kind.
	Kept func(view.View) []Leftover
	// Waits reports whether a tenant's object has yet to get its data. Only a kind whose objects ask for data has it.
	Waits func(client.Object) bool
	// Timed says that the time for which an object waits goes into the metric of the time to Bound.
	Timed bool
	// NamespaceOf returns the namespace that a tenant's object counts under, for a kind that has none of its own.
	NamespaceOf func(client.Object) string
}

// Sides says in which clusters a kind is watched, of those that serve it and let us read it.
type Sides uint8

const (
	// EitherSide watches each by itself, so that the tenant's objects can be told why the host's are out of reach.
	EitherSide Sides = iota
	// BothOrNeither leaves the tenant's objects alone unless the host's can be read.
	BothOrNeither
	// HostIndexOnly is for a kind that is read through the index alone, and so needs no right to get.
	HostIndexOnly
	// TenantOnly is for a kind that never reaches the host.
	TenantOnly
)

// Shortfall is a part of the sync that a missing right turns off.
type Shortfall struct {
	Effect, Setting, Verbs string
	// Outright says that the settings ask for the part, and not only for it where it can be had.
	Outright bool
}

// The verbs of a Shortfall.
const (
	ReadVerbs   = "get, list, watch"
	ManageVerbs = ReadVerbs + ", create, patch, delete"
)

// Noun is the kind in a sentence.
func (d *Description) Noun() string { return view.Noun(d.Word) }

// Kind returns Kubernetes' name for the kind.
func (d *Description) Kind() view.Kind { return view.KindOf(d.Object) }

// GroupVersionKind is that of the stable API.
func (d *Description) GroupVersionKind() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: d.Group, Version: "v1", Kind: string(d.Kind())}
}

// New returns an empty object.
func (d *Description) New() client.Object { return d.Object.DeepCopyObject().(client.Object) }

// HostNamespace is the host namespace in which the kind is read, or "" for all.
func (d *Description) HostNamespace(env *view.Env) string {
	if d.WithClaims {
		return env.ClaimNamespace()
	}
	return metav1.NamespaceAll
}

// Mode turns a setting that is a plain switch into a config.Mode.
func Mode(enabled bool) config.Mode {
	if enabled {
		return config.ModeOn
	}
	return config.ModeOff
}

// RecordedPair is HostPairs for a kind whose host objects have a record.
func RecordedPair(v view.View, host client.Object) []view.Pair {
	if record := v.Names.RecordOf(host); record != nil {
		return []view.Pair{{Kind: view.KindOf(host), Key: record.Key()}}
	}
	return nil
}

// LabelledPair is HostPairs for the host controller, whose pairs have the host's names.
func LabelledPair(_ view.View, host client.Object) []view.Pair {
	if host.GetLabels()[translate.TenantLabel] == "" && translate.CustodyOf(host) == nil {
		return nil
	}
	return []view.Pair{{Kind: view.KindOf(host), Key: client.ObjectKeyFromObject(host)}}
}
