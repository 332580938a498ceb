package view

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/translate"
)

// Misnamed is the host's half of a pair that was made under another --name, --host-namespace or naming than ours.
type Misnamed struct {
	// UID is that of the tenant's object.
	UID  types.UID
	Host types.NamespacedName
	// Names are those under which the pair was made.
	Names translate.Tenant
}

// MisnamedIn returns what a host object that is not ours says of its own pair, or nil.
func (e *Env) MisnamedIn(host metav1.Object) *Misnamed {
	if e.Names.RecordOf(host) != nil {
		return nil
	}
	names, record := translate.OwnerOf(host, e.namings()...)
	if record == nil || record.UID == "" {
		return nil
	}
	return &Misnamed{UID: record.UID, Host: translate.IdentityOf(host).Key(), Names: names}
}

// MisnamedAt tells whether a host claim in a namespace that we do not read is where other names would put a claim.
func (e *Env) MisnamedAt(host types.NamespacedName, claim metav1.Object) *Misnamed {
	for _, naming := range e.namings() {
		names := e.Names.Tenant
		if names.Naming = naming; naming != config.NamingSame {
			names.HostNamespace = host.Namespace
		}
		if names != e.Names.Tenant && names.HostKey(translate.IdentityOf(claim).Key()) == host {
			return &Misnamed{UID: claim.GetUID(), Host: host, Names: names}
		}
	}
	return nil
}

// namings puts ours first, so that it is not blamed where both fit.
func (e *Env) namings() []config.Naming {
	others := slices.DeleteFunc(translate.Namings(), func(naming config.Naming) bool { return naming == e.Names.Naming })
	return append([]config.Naming{e.Names.Naming}, others...)
}

// Settings returns the flags and the setting in which the pair's names differ from ours.
func (m *Misnamed) Settings(ours translate.Tenant) string {
	var settings []string
	if m.Names.Name != ours.Name {
		settings = append(settings, "--name "+m.Names.Name)
	}
	if m.Names.HostNamespace != ours.HostNamespace {
		settings = append(settings, "--host-namespace "+m.Names.HostNamespace)
	}
	if m.Names.Naming != ours.Naming {
		settings = append(settings, "`naming: "+string(m.Names.Naming)+"`")
	}
	return strings.Join(settings, " and ")
}

// MisnamedTerms returns the terms under which View.Misnamed finds a host object.
func (e *Env) MisnamedTerms(host client.Object) []string {
	if e.IsHost {
		return nil
	}
	if misnamed := e.MisnamedIn(host); misnamed != nil {
		return []string{misnamedTerm(misnamed.UID)}
	}
	return nil
}

func misnamedTerm(uid types.UID) string { return "misnamed " + string(uid) }

// Misnamed returns the host's half of a tenant's object that was paired under other names than ours, or nil.
func (v View) Misnamed(obj client.Object) *Misnamed {
	for _, host := range Find[client.Object](v, Host, KindOf(obj), misnamedTerm(obj.GetUID())) {
		return v.MisnamedIn(host)
	}
	return nil
}
