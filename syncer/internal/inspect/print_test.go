package inspect

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

func explanationOf(class string) Explanations {
	claim := &corev1.PersistentVolumeClaim{Status: corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimPending}}
	claim.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}
	s := standing{
		Pair:    world.Pair{Kind: world.Claim, Key: types.NamespacedName{Namespace: "shop", Name: "data"}},
		chain:   chain{claim: claim, className: class, hostClaimName: "home/data"},
		verdict: plan.Stuck.Because(plan.ClassNotFound, "No %s.", class).Mend("Use another."),
	}
	details := s.details(stock{classes: []string{"fast", "slow"}}, nil)
	return Explanations{Items: []explanation{{identity: identify(s.Pair), Verdict: reported(s.verdict), Chain: s.links(), Details: details}}}
}

func printed(t *testing.T, output Output, report Report) string {
	t.Helper()
	var text strings.Builder
	output.Writer = &text
	if err := output.Print(report); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestExplanationAsText(t *testing.T) {
	const want = `pvc/data -n shop: Stuck (ClassNotFound)

  claim       shop/data  Pending, 1Gi
  class       slo\t      absent        <- stuck here
  host claim  home/data  absent
  volume      -          none yet

Cause:  No slo\t.
Remedy: Use another.
Detail: The nearest class that exists is "slow".
        The tenant's classes are fast, slow.
`
	if diff := cmp.Diff(want, printed(t, Output{}, explanationOf("slo\t"))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	colored := printed(t, Output{Color: true}, explanationOf("slo\t"))
	if plain := strings.NewReplacer("\x1b[1m", "", "\x1b[31m", "", "\x1b[0m", "").Replace(colored); plain != want || plain == colored {
		t.Errorf("colour is missing, or changes the text: %q", colored)
	}
}

func TestDocumentsHideControlCharactersAndKeepThem(t *testing.T) {
	readers := map[string]func([]byte, any) error{
		JSON: json.Unmarshal,
		YAML: func(text []byte, into any) error { return yaml.Unmarshal(text, into) },
	}
	for _, name := range []string{"a\x1b[2J\u009b\x7f\U000e0041é<", "a\u202eb", "two\nlines\n", "no", "1e3", "null"} {
		for format, unmarshal := range readers {
			text := printed(t, Output{Format: format}, explanationOf(name))
			if lines := strings.ReplaceAll(text, "\n", ""); Printable(lines) != lines {
				t.Errorf("%s has control characters: %q", format, text)
			}
			var read Explanations
			if err := unmarshal([]byte(text), &read); err != nil || read.Items[0].Chain[1].Name != name {
				t.Errorf("%q in %s reads back as %+v, %v", name, format, read, err)
			}
		}
	}
}

func TestCandidatesNameTheFieldThatFails(t *testing.T) {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "data"}}
	claim.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	for want, change := range map[string]func(*corev1.PersistentVolume){
		`its storageClassName is "slow", not "fast"`: func(v *corev1.PersistentVolume) { v.Spec.StorageClassName = "slow" },
		"its accessModes are []":                     func(v *corev1.PersistentVolume) { v.Spec.AccessModes = nil },
		"its volumeMode differs":                     func(v *corev1.PersistentVolume) { v.Spec.VolumeMode = new(corev1.PersistentVolumeBlock) },
		"it fits, so see `volbridge explain pv/v`":   func(*corev1.PersistentVolume) {},
		"it is Released, and its claimRef names shop/old": func(v *corev1.PersistentVolume) {
			v.Status.Phase, v.Spec.ClaimRef = corev1.VolumeReleased, &corev1.ObjectReference{Namespace: "shop", Name: "old"}
		},
	} {
		volume := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "v"}}
		volume.Spec.StorageClassName, volume.Spec.AccessModes = "fast", claim.Spec.AccessModes
		change(volume)
		volumes := []*corev1.PersistentVolume{volume}
		st := stock{free: volumes, ofClass: map[string][]*corev1.PersistentVolume{volume.Spec.StorageClassName: volumes}}
		if diff := cmp.Diff([]string{"Volume v: " + want + "."}, st.candidatesFor(claim, "fast")); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}
