// Package translate turns a tenant's storage objects into the host's, and back.
//
// [Tenant] gives the host's names, which are the contract with whatever syncs the tenant's pods. A [Translator] makes
// the host's objects, each with a [Record] from which the tenant's can be made again. [CheckVolume] and [CheckClass]
// apply the policy. Nothing here has a client or a clock.
package translate

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/volbridge/volbridge/config"
)

// PrivatePrefix begins the host name of every volume and class that a tenant made.
const PrivatePrefix = "vcluster-"

// Tenant is one virtual cluster as its host knows it.
type Tenant struct {
	Name          string
	HostNamespace string
	Naming        config.Naming
}

// Namings returns every naming, in the order in which OwnerOf tries them.
func Namings() []config.Naming {
	return []config.Naming{config.NamingVCluster, config.NamingK3k, config.NamingSame}
}

// HostKey returns where a tenant's claim, snapshot or Secret lives on the host.
//
// vCluster's rule is ambiguous ("a-x-b" in "c", and "a" in "b-x-c"), but its pod syncer computes the
// same name, so it cannot be mended here. The record says whose a host object is; its name does not.
func (t Tenant) HostKey(key types.NamespacedName) types.NamespacedName {
	switch t.Naming {
	case config.NamingSame:
		return key
	case config.NamingK3k:
		return types.NamespacedName{Namespace: t.HostNamespace, Name: k3kName(key.Name, key.Namespace, t.Name)}
	case config.NamingVCluster:
	}
	return types.NamespacedName{Namespace: t.HostNamespace, Name: Shorten(key.Name + "-x-" + key.Namespace + "-x-" + t.Name)}
}

// PrivateName returns the host name of a volume or class that the tenant made.
func (t Tenant) PrivateName(name string) string {
	return Shorten(PrivatePrefix + name + "-x-" + t.HostNamespace + "-x-" + t.Name)
}

// Label returns the tenant's identity as a label value, spelt as vCluster spells it.
func (t Tenant) Label() string {
	return Shorten(t.HostNamespace + "-x-" + t.Name)
}

// Shorten fits a name into 63 characters. It must agree with vCluster to the letter.
func Shorten(name string) string {
	if len(name) <= validation.DNS1123LabelMaxLength {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return strings.ReplaceAll(name[:52]+"-"+hex.EncodeToString(sum[:5]), ".-", "-")
}

// k3kName must agree with k3k to the letter. It spells the parts twice, the second time in hexadecimal, and cuts a long name
// where it would end in a letter or digit.
func k3kName(parts ...string) string {
	name := strings.Join(parts, "-") + "-" + hex.EncodeToString([]byte(strings.Join(parts, "+")))
	if len(name) <= validation.DNS1123LabelMaxLength {
		return name
	}
	kept := 57
	if last := name[kept-1]; last == '-' || last == '.' {
		kept--
	}
	return (name[:kept] + "-" + digest(name))[:validation.DNS1123LabelMaxLength]
}
