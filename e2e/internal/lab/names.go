package lab

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// These are vCluster's and k3k's naming rules. They are not imported from the product, so that a change there fails a test.

// HostClaimKey is where a pod syncer looks for a tenant's claim.
func (s *Syncer) HostClaimKey(claim client.ObjectKey) client.ObjectKey {
	switch s.naming {
	case "same":
		return claim
	case "k3k": // For names that k3k does not cut.
		return client.ObjectKey{Namespace: s.HostNamespace, Name: fmt.Sprintf("%s-%s-%s-%x", claim.Name, claim.Namespace, s.Name, claim.Name+"+"+claim.Namespace+"+"+s.Name)}
	}
	return client.ObjectKey{Namespace: s.HostNamespace, Name: joinName(claim.Name, claim.Namespace, s.Name)}
}

// PrivateName is the host's name for a volume or class that the tenant made.
func (s *Syncer) PrivateName(name string) string {
	return joinName("vcluster-"+name, s.HostNamespace, s.Name)
}

func joinName(parts ...string) string {
	name := strings.Join(parts, "-x-")
	if len(name) <= 63 {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return strings.ReplaceAll(fmt.Sprintf("%s-%x", name[:52], sum[:5]), ".-", "-")
}

func namingIn(settings string) (string, error) {
	var parsed struct{ Naming string }
	err := yaml.Unmarshal([]byte(settings), &parsed)
	return parsed.Naming, err
}
