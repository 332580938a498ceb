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

// HostKey returns where a tenant's claim, snapshot or Secret lives on the host.
//
// vCluster's rule is ambiguous ("a-x-b" in "c", and "a" in "b-x-c"), but its pod syncer computes the
// same name, so it cannot be mended here. The record says whose a host object is; its name does not.
func (t Tenant) HostKey(key types.NamespacedName) types.NamespacedName {
	if t.Naming == config.NamingSame {
		return key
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
