package cluster

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

func TestReplacement(t *testing.T) {
	claim := func(version, label string, phase corev1.PersistentVolumeClaimPhase) client.Object {
		return &corev1.PersistentVolumeClaim{
			ObjectMeta: metav1.ObjectMeta{ResourceVersion: version, Labels: map[string]string{"by": label}},
			Status:     corev1.PersistentVolumeClaimStatus{Phase: phase},
		}
	}
	read, edited, bound := claim("1", "user", corev1.ClaimPending), claim("1", "us", corev1.ClaimPending), claim("1", "us", corev1.ClaimBound)
	admitted := claim("2", "admission", corev1.ClaimPending)
	class := &storagev1.StorageClass{}
	change := func(side view.Side, before, after client.Object) plan.Write {
		return plan.Write{Verb: plan.Change, Side: side, Before: before, After: after}
	}

	tests := map[string]struct {
		write      plan.Write
		base, want client.Object
		minor      int
	}{
		"a claim as it was read":      {write: change(view.Tenant, read, edited), base: read, minor: newestKnownMinor, want: edited},
		"a tenant that is later":      {write: change(view.Tenant, read, edited), base: read, minor: newestKnownMinor + 1},
		"the host":                    {write: change(view.Host, read, edited), base: read},
		"another kind":                {write: change(view.Tenant, class, class.DeepCopy()), base: class},
		"a second write to the claim": {write: change(view.Tenant, read, edited), base: admitted},
		"a status after a first write": {
			write: plan.Write{Verb: plan.ChangeStatus, Side: view.Tenant, Before: edited, After: bound}, base: admitted,
			want: claim("2", "admission", corev1.ClaimBound),
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, replacement(kinds.Table().Of(test.write.Ref().Kind), test.write, test.base, test.minor)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestNewestKnownMinorIsThatOfOurTypes(t *testing.T) {
	modules, err := os.ReadFile("../../../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	if want := fmt.Sprintf("k8s.io/api v0.%d.", newestKnownMinor); !strings.Contains(string(modules), want) {
		t.Errorf("go.mod has no %s: change newestKnownMinor, and docs/contributing/architecture.md, with the module", want)
	}
}
