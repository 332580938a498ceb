package translate

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	"github.com/volbridge/volbridge/config"
)

func vc() Tenant {
	return Tenant{Name: "vc", HostNamespace: "home", Naming: config.NamingVCluster}
}

// The digests are from sha256sum, so that the test does not share the code's idea of the rule.
func TestHostNamesAreVClusters(t *testing.T) {
	a51, a60 := strings.Repeat("a", 51), strings.Repeat("a", 60)
	for name, want := range map[string]string{
		"data":            "data-x-shop-x-vc",
		a51:               a51 + "-x-shop-x-vc",
		a60:               a60[:52] + "-0fee1b0532",
		a51 + ".bbbbbbbb": a51 + "-96c267554f",
	} {
		got := vc().HostKey(types.NamespacedName{Namespace: "shop", Name: name})
		if got != (types.NamespacedName{Namespace: "home", Name: want}) {
			t.Errorf("claim %s is %s on the host, want home/%s", name, got, want)
		}
	}
	if got := vc().PrivateName("gold"); got != "vcluster-gold-x-home-x-vc" {
		t.Errorf("gold is %s on the host", got)
	}
	same, key := Tenant{Name: "vc", HostNamespace: "home", Naming: config.NamingSame}, types.NamespacedName{Namespace: "shop", Name: a60}
	if got := same.HostKey(key); got != key {
		t.Errorf("with the same naming, %s is %s", key, got)
	}
}

// The names are those that k3k 1.1's own function gives.
func TestHostNamesAreK3ks(t *testing.T) {
	names, a56 := Tenant{Name: "dev", HostNamespace: "home", Naming: config.NamingK3k}, strings.Repeat("a", 56)
	for name, want := range map[string]string{
		"data":                   "data-shop-dev-646174612b73686f702b646576",
		"database-0-a":           "database-0-a-shop-dev-64617461626173652d302d612b73686f702-e02b7",
		a56:                      a56 + "-61e219",
		a56 + ".b":               a56 + "-322668",
		strings.Repeat("a", 253): a56 + "a-b0676",
	} {
		if got := names.HostKey(types.NamespacedName{Namespace: "shop", Name: name}); got != (types.NamespacedName{Namespace: "home", Name: want}) {
			t.Errorf("claim %s is %s on the host, want home/%s", name, got, want)
		}
	}
}

// The host controller has no settings of the tenant's to go by.
func TestOwnerOfAVolumeIsToldItsNaming(t *testing.T) {
	for _, naming := range Namings() {
		names := Tenant{Name: "dev", HostNamespace: "home", Naming: naming}
		holder := Identity{Namespace: "shop", Name: "data", UID: "1"}
		key := names.HostKey(holder.Key())
		volume := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "pvc-1"}}
		volume.Spec.ClaimRef = Identity{Namespace: key.Namespace, Name: key.Name}.ClaimRef()
		NewTranslator(names).Store(volume, Record{Identity: Identity{Name: volume.Name}, LastClaim: holder})
		if owner, _ := OwnerOf(volume); owner != names {
			t.Errorf("the owner is %+v, want %+v", owner, names)
		}
	}
}

func TestEveryValidNameGivesAValidHostName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(`[a-z0-9]([a-z0-9-]{0,30}[a-z0-9])?(\.[a-z0-9]([a-z0-9-]{0,30}[a-z0-9])?){0,6}`).Draw(t, "name")
		for _, host := range []string{vc().HostKey(types.NamespacedName{Namespace: "shop", Name: name}).Name, vc().PrivateName(name)} {
			if faults := validation.IsDNS1123Subdomain(host); len(faults) > 0 || len(host) > 63 {
				t.Fatalf("%q gives %q: %v", name, host, faults)
			}
		}
	})
}
