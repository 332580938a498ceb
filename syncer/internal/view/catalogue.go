package view

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/translate"
)

// Catalogue says which of the host's classes of one kind the tenant is offered, and under which names.
type Catalogue struct {
	// selector is nil if the settings give none.
	selector labels.Selector
	byName   map[string]string
}

func catalogues(from config.FromHost) (map[Kind]Catalogue, error) {
	all := map[Kind]Catalogue{}
	for kind, settings := range map[Kind]config.AutoSwitch{
		Class:           {Selector: from.StorageClasses.Selector, Mappings: from.StorageClasses.Mappings},
		AttributesClass: from.VolumeAttributesClasses,
		SnapshotClass:   from.VolumeSnapshotClasses,
	} {
		selector, err := metav1.LabelSelectorAsSelector(&settings.Selector)
		if err != nil {
			return nil, err
		}
		if selector.Empty() {
			selector = nil
		}
		all[kind] = Catalogue{selector: selector, byName: settings.Mappings.ByName}
	}
	return all, nil
}

// Catalogue returns a kind's catalogue. That of a kind with no such settings offers everything under its own name.
func (e *Env) Catalogue(kind Kind) Catalogue { return e.catalogues[kind] }

// HasSelector reports whether classes are picked by their labels.
func (c Catalogue) HasSelector() bool { return c.selector != nil }

// Restricted reports whether the settings narrow the host's classes at all.
func (c Catalogue) Restricted() bool { return c.HasSelector() || len(c.byName) > 0 }

// TenantName returns the name under which a host class would be offered.
func (c Catalogue) TenantName(hostName string) string { return cmp.Or(c.byName[hostName], hostName) }

// MappedNames returns the tenant's names for the classes that the mappings list.
func (c Catalogue) MappedNames() []string { return slices.Collect(maps.Values(c.byName)) }

// MappedTo returns the host class that the mappings list under a tenant's name, or "".
func (c Catalogue) MappedTo(tenantName string) string {
	for hostName, name := range c.byName {
		if name == tenantName {
			return hostName
		}
	}
	return ""
}

func (c Catalogue) selects(host metav1.Object) bool {
	return !c.Restricted() || c.HasSelector() && c.selector.Matches(labels.Set(host.GetLabels()))
}

// Offer is a host class that the tenant may use.
type Offer[T client.Object] struct {
	HostName string
	// Class is nil where we may not read host classes.
	Class T
	// Mapped says that the settings name the class.
	Mapped bool
}

// OfferUnder returns the host class that the tenant reaches by a name, or nil. This is the fence for classes:
// every class that goes to the host comes from here, or is the tenant's own.
func OfferUnder[T client.Object](v View, kind Kind, name string) *Offer[T] {
	catalogue := v.Catalogue(kind)
	mapped := catalogue.MappedTo(name)
	offer := Offer[T]{HostName: cmp.Or(mapped, name), Mapped: mapped != ""}
	if name == "" || catalogue.TenantName(offer.HostName) != name {
		return nil
	}
	if !v.Access[kind].Read {
		if offer.Mapped || !catalogue.Restricted() && !strings.HasPrefix(name, translate.PrivatePrefix) {
			return &offer
		}
		return nil
	}
	host := Get[client.Object](v, Host, kind, types.NamespacedName{Name: offer.HostName})
	if host == nil || translate.IsPrivate(host) || !offer.Mapped && !catalogue.selects(host) {
		return nil
	}
	offer.Class = host.(T)
	return &offer
}

// IsOffered reports whether the tenant may use a host class.
func (v View) IsOffered(kind Kind, hostName string) bool {
	offer := OfferUnder[client.Object](v, kind, v.Catalogue(kind).TenantName(hostName))
	return offer != nil && offer.HostName == hostName
}
