package view

import (
	"iter"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/volbridge/volbridge/config"
)

// loans maps each tenant claim that the settings lend to its host claim.
func loans(settings config.Settings) map[types.NamespacedName]types.NamespacedName {
	key := func(text string) types.NamespacedName {
		namespace, name, _ := strings.Cut(text, "/")
		return types.NamespacedName{Namespace: namespace, Name: name}
	}
	byTenantKey := map[types.NamespacedName]types.NamespacedName{}
	if lent := settings.Sync.FromHost.PersistentVolumeClaims; lent.Enabled {
		for host, tenant := range lent.Mappings.ByName {
			byTenantKey[key(tenant)] = key(host)
		}
	}
	return byTenantKey
}

// Loan returns the host claim that the settings lend under a tenant's name, if there is one.
func (e *Env) Loan(key types.NamespacedName) (host types.NamespacedName, found bool) {
	host, found = e.loans[key]
	return host, found
}

// LentAs returns the tenant's name for a lent host claim. A claim is lent only where the tenant's pods would find it.
func (e *Env) LentAs(host types.NamespacedName) (key types.NamespacedName, found bool) {
	for key, lent := range e.loans {
		if lent == host && e.Names.HostKey(key) == host {
			return key, true
		}
	}
	return key, false
}

// LentClaims returns the tenant's claims that the settings lend.
func (e *Env) LentClaims() iter.Seq[types.NamespacedName] {
	return maps.Keys(e.loans)
}
