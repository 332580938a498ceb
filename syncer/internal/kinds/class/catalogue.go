package class

import (
	"cmp"
	"slices"
	"strings"

	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Offer is a host class that the tenant may use.
type Offer struct {
	HostName string
	// Class is nil where we may not read host classes.
	Class *storagev1.StorageClass
	// Mapped says that the settings name the class.
	Mapped bool
}

// Restricted reports whether the settings narrow the host's classes to a catalogue.
func Restricted(env *view.Env) bool {
	return !env.ClassSelector().Empty() || len(env.Settings.Sync.FromHost.StorageClasses.Mappings.ByName) > 0
}

// OfferUnder returns the host class that the tenant reaches by a name, or nil. This is the fence for classes:
// every class that a claim takes to the host comes from here, or is the tenant's own.
func OfferUnder(v view.View, name string) *Offer {
	offer := Offer{HostName: name}
	mappings := v.Settings.Sync.FromHost.StorageClasses.Mappings.ByName
	for hostName, tenantName := range mappings {
		if tenantName == name {
			offer = Offer{HostName: hostName, Mapped: true}
		}
	}
	if _, renamed := mappings[name]; name == "" || renamed && !offer.Mapped {
		return nil
	}
	if !v.Access[view.Class].Read {
		if offer.Mapped || !Restricted(v.Env) && !strings.HasPrefix(name, translate.PrivatePrefix) {
			return &offer
		}
		return nil
	}
	offer.Class = v.Class(view.Host, offer.HostName)
	if offer.Class == nil || translate.IsPrivate(offer.Class) || !offer.Mapped && !selected(v.Env, offer.Class) {
		return nil
	}
	return &offer
}

func selected(env *view.Env, host *storagev1.StorageClass) bool {
	return !Restricted(env) || !env.ClassSelector().Empty() && env.ClassSelector().Matches(labels.Set(host.Labels))
}

// Mapped returns the name under which a host class would be offered.
func Mapped(env *view.Env, hostName string) string {
	return cmp.Or(env.Settings.Sync.FromHost.StorageClasses.Mappings.ByName[hostName], hostName)
}

// IsOffered reports whether the tenant may use a host class.
func IsOffered(v view.View, hostName string) bool {
	offer := OfferUnder(v, Mapped(v.Env, hostName))
	return offer != nil && offer.HostName == hostName
}

// TenantName returns the tenant's name for a host class, offered or not.
func TenantName(v view.View, hostName string) string {
	if host := v.Class(view.Host, hostName); host != nil {
		if record := v.Names.RecordOf(host); record != nil {
			return record.Name
		}
	}
	return Mapped(v.Env, hostName)
}

// Default returns the tenant's name for the class that a claim with none gets, or "":
// the tenant's own default, else the one in the settings, else the host's if it is offered.
func Default(v view.View) string {
	isOffer := func(class *storagev1.StorageClass) bool { return translate.IsOffer(class) }
	if own := newest(slices.DeleteFunc(find(v, view.Tenant, defaultTerm), isOffer)); own != nil {
		return own.Name
	}
	if name := v.Settings.Sync.FromHost.StorageClasses.Default; name != "" {
		return name
	}
	if host := newest(find(v, view.Host, defaultTerm)); host != nil && IsOffered(v, host.Name) {
		return Mapped(v.Env, host.Name)
	}
	return ""
}

// newest picks among several defaults as Kubernetes does.
func newest(classes []*storagev1.StorageClass) *storagev1.StorageClass {
	if len(classes) == 0 {
		return nil
	}
	return slices.MinFunc(classes, func(a, b *storagev1.StorageClass) int {
		return cmp.Or(b.CreationTimestamp.Compare(a.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
}
