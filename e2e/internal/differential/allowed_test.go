package differential

import (
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestDocsShowTheTable(t *testing.T) {
	table := []string{"| In a virtual cluster | Why |", "|---|---|"}
	for _, d := range Allowed() {
		table = append(table, "| "+d.What+" | "+d.Why+" |")
	}
	want := strings.Join(table, "\n") + "\n\n"
	page, err := os.ReadFile("../../../docs/differences.md")
	if err != nil || !strings.Contains(string(page), want) {
		t.Errorf("docs/differences.md (%v) must have this table:\n%s", err, want)
	}
}

func TestOnlyListedDifferencesPass(t *testing.T) {
	type claim = corev1.PersistentVolumeClaim
	for want, change := range map[string]func(*claim){
		"":                         func(c *claim) { c.UID, c.ResourceVersion, c.Finalizers = "other", "7", []string{"volbridge.io/sync"} },
		"status.phase":             func(c *claim) { c.Status.Phase = corev1.ClaimLost },
		"spec.resources":           manifest.OfSize("2Gi"),
		"volbridge.io/bound":       manifest.Annotated("volbridge.io/bound", "uid"),
		"volbridge.io/synchronous": func(c *claim) { c.Finalizers = []string{"volbridge.io/synchronous"} },
		"volbridge.io/Synced": func(c *claim) {
			c.Status.Conditions = []corev1.PersistentVolumeClaimCondition{{Type: "volbridge.io/Synced"}}
		},
	} {
		plain := manifest.Claim("shop", "data")
		plain.Spec.VolumeName, plain.Status.Phase = DiskOf("data"), corev1.ClaimBound
		tenant := plain.DeepCopy()
		change(tenant)
		err := Compare(State{Claims: map[string]*claim{"data": plain}}, State{Claims: map[string]*claim{"data": tenant}}, "shop")
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("want a difference in %q, got %v", want, err)
		}
	}
}
