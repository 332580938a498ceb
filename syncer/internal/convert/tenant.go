// Package convert turns a tenant's storage objects into the host's and back.
// Everything here is a pure function: no client, no clock and no state.
package convert

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/volbridge/volbridge/translate"
)

// Tenant converts the objects of one virtual cluster.
type Tenant struct {
	translate.Tenant
}

// LooksPrivate reports whether name could be some tenant's private name.
func LooksPrivate(name string) bool {
	return strings.HasPrefix(name, translate.PrivatePrefix)
}

// InTenantNames rewrites words of the host's: the host names of some claims or snapshots, and whatever else
// more maps from the host's spelling to the tenant's.
func (t Tenant) InTenantNames(text string, keys []types.NamespacedName, more map[string]string) string {
	names := map[string]string{}
	maps.Copy(names, more)
	for _, key := range keys {
		if host := t.HostKey(key); key.Name != "" {
			names[host.String()], names[host.Name] = key.String(), key.Name
		}
	}
	var oldNew []string
	for _, host := range slices.SortedFunc(maps.Keys(names), func(a, b string) int { return len(b) - len(a) }) {
		oldNew = append(oldNew, host, names[host])
	}
	return strings.NewReplacer(oldNew...).Replace(text)
}

func (t Tenant) id() string {
	return t.HostNamespace + "/" + t.Name
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
