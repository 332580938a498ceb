package convert

import (
	"encoding/json"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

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
func (t Tenant) MisnamedIn(host metav1.Object) *Misnamed {
	names := translate.Tenant{Name: host.GetLabels()[vclusterManagedBy], HostNamespace: host.GetNamespace()}
	text, recorded := host.GetAnnotations()[recordAnnotation]
	if !recorded && names.Name == "" || t.RecordOf(host) != nil {
		return nil
	}
	if names.Name == "" {
		var record struct{ Tenant string }
		if json.Unmarshal([]byte(text), &record) != nil {
			return nil
		}
		names.HostNamespace, names.Name, _ = strings.Cut(record.Tenant, "/")
	}
	for _, names.Naming = range t.namings() {
		if record := NewTenant(names).RecordOf(host); record != nil && record.UID != "" {
			return &Misnamed{UID: record.UID, Host: IdentityOf(host).Key(), Names: names}
		}
	}
	return nil
}

// MisnamedAt tells whether a host claim in a namespace that we do not read is where other names would put a claim.
func (t Tenant) MisnamedAt(host types.NamespacedName, claim metav1.Object) *Misnamed {
	for _, naming := range t.namings() {
		names := t.Tenant
		if names.Naming = naming; naming != config.NamingSame {
			names.HostNamespace = host.Namespace
		}
		if names != t.Tenant && names.HostKey(IdentityOf(claim).Key()) == host {
			return &Misnamed{UID: claim.GetUID(), Host: host, Names: names}
		}
	}
	return nil
}

// namings puts ours first, so that it is not blamed where both fit.
func (t Tenant) namings() []config.Naming {
	if t.Naming == config.NamingSame {
		return []config.Naming{config.NamingSame, config.NamingVCluster}
	}
	return []config.Naming{config.NamingVCluster, config.NamingSame}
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
