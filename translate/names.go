// Package translate turns a tenant's storage objects into the host's and back.
// Everything here is a pure function: no client, no clock and no state.
package translate

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/volbridge/volbridge/config"
)

const privatePrefix = "vcluster-"

// Tenant is one virtual cluster as its host knows it.
type Tenant struct {
	Name          string
	HostNamespace string
	Naming        config.Naming
}

// HostKey returns where a tenant's claim or Secret lives on the host.
//
// vCluster's rule is ambiguous ("a-x-b" in "c", and "a" in "b-x-c"), but its pod syncer computes the
// same name, so it cannot be mended here. The record says whose a host object is; its name does not.
func (t Tenant) HostKey(key types.NamespacedName) types.NamespacedName {
	if t.Naming == config.NamingSame {
		return key
	}
	return types.NamespacedName{Namespace: t.HostNamespace, Name: shorten(key.Name + "-x-" + key.Namespace + "-x-" + t.Name)}
}

// PrivateName returns the host name of a volume or class that the tenant made.
func (t Tenant) PrivateName(name string) string {
	return shorten(privatePrefix + name + "-x-" + t.HostNamespace + "-x-" + t.Name)
}

// LooksPrivate reports whether name could be some tenant's private name.
func LooksPrivate(name string) bool {
	return strings.HasPrefix(name, privatePrefix)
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

// label is the tenant's identity as a label value, spelt as vCluster spells it.
func (t Tenant) label() string {
	return shorten(t.HostNamespace + "-x-" + t.Name)
}

// shorten must agree with vCluster to the letter.
func shorten(name string) string {
	if len(name) <= validation.DNS1123LabelMaxLength {
		return name
	}
	return strings.ReplaceAll(name[:52]+"-"+digest(name)[:10], ".-", "-")
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
