package inspect

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/config/words"
	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// listing is a server that only lists.
type listing struct {
	client.WithWatch
	objects []client.Object
}

func (l listing) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	var items []runtime.Object
	for _, obj := range l.objects {
		if reflect.TypeOf(obj).String()+"List" == reflect.TypeOf(list).String() {
			items = append(items, obj)
		}
	}
	return meta.SetList(list, items)
}

func explanationOf(class string) Explanations {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "data"}}
	claim.Spec.StorageClassName, claim.Status.Phase = &class, corev1.ClaimPending
	claim.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}
	table, pair := kinds.Table(), view.Pair{Kind: view.Claim, Key: client.ObjectKeyFromObject(claim)}
	both := view.Access{Read: true, Watched: [2]bool{true, true}}
	env, _ := view.NewEnv("vc", "home", config.Settings{Naming: config.NamingSame}, 34)
	server := listing{objects: []client.Object{
		claim, &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: "fast"}}, &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: "slow"}},
	}}
	clusters := cluster.New(env, &cluster.API{WithWatch: server, Kinds: table}, nil)
	for _, of := range []view.Kind{view.Claim, view.Class} {
		if err := clusters.LoadNamespaces(context.Background(), table.Of(of), []string{"shop"}); err != nil {
			panic(err)
		}
		env.Access[of] = both
	}
	inspector, s := &Inspector{source: &tenantSide{clusters: clusters}}, assessment{identity: identify(table, pair)}
	s.Gathered, s.Verdict = s.of.Gather(inspector.view(context.Background()), pair.Key), plan.Stuck.Because(plan.ClassNotFound, "No %s.", class).Mend("Use another.")
	return Explanations{Items: inspector.explain(context.Background(), []assessment{s}, true).Items}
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

  PVC            shop/data   Pending, 1Gi
  StorageClass   slo\t       absent   <- stuck here
  host PVC       shop/data   absent
  PV             -           none yet

Cause:  No slo\t.
Remedy: Use another.
Detail: The nearest StorageClass that exists is "slow".
        The virtual cluster's StorageClasses are fast, slow.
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
			if lines := strings.ReplaceAll(text, "\n", ""); words.Printable(lines) != lines {
				t.Errorf("%s has control characters: %q", format, text)
			}
			var read Explanations
			if err := unmarshal([]byte(text), &read); err != nil || read.Items[0].Chain[1].Name != name {
				t.Errorf("%q in %s reads back as %+v, %v", name, format, read, err)
			}
		}
	}
}
