package view_test

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// The owner always fits, and a reading that is called sure is the true one.
func TestInferenceNeverMissesOrMisreads(t *testing.T) {
	name := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "x", "dev", "a-name-that-is-long"}), 1, 3), func(parts []string) string { return strings.Join(parts, "-") })
	for seed := range 5000 {
		tenant := translate.Tenant{Name: name.Example(3 * seed), HostNamespace: "home"}
		claim := types.NamespacedName{Namespace: name.Example(3*seed + 1), Name: name.Example(3*seed + 2)}
		hostName := tenant.HostKey(claim).Name
		inferred := view.Infer(hostName)
		if got, isSure := inferred.Claim(); !inferred.Fits(tenant.Name) || isSure && (got != claim || inferred.Tenant() != tenant.Name) {
			t.Fatalf("%s, which is %s of %s, is read as %s of %s", hostName, claim, tenant.Name, got, inferred.Tenant())
		}
	}
	for _, other := range []string{"data-dev-0", "data-x-dev", "data-x-shop-x-prod", "data-x-shop-x-my-dev"} {
		if view.Infer(other).Fits("dev") {
			t.Errorf("%s is taken for dev's", other)
		}
	}
}
