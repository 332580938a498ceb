// Package convert turns a tenant's storage objects into the host's and back.
// Everything here is a pure function: no client, no clock, and no state that a result depends on.
package convert

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"

	"github.com/volbridge/volbridge/translate"
)

// Tenant converts the objects of one virtual cluster.
type Tenant struct {
	translate.Tenant
	// ControlPlane is the UID of the tenant's kube-system namespace, or "" if that cannot be read.
	// A new datastore has a new one, and a restored backup the same.
	ControlPlane types.UID
	// parsed holds the records last read, by their text. One change has the same record read many times.
	parsed *lru.Cache
}

// NewTenant returns the Tenant of these names.
func NewTenant(names translate.Tenant) Tenant {
	const recentRecords = 64
	return Tenant{Tenant: names, parsed: lru.New(recentRecords)}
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
