package charts_test

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/config/catalog"
)

var update = flag.Bool("update", false, "rewrite values.schema.json")

// document is free-form YAML or JSON.
type document = map[string]any

func read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	must(t, err)
	return data
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	must(t, yaml.Unmarshal(data, &value))
	return value
}

func settingsSchema(t *testing.T) document {
	data, err := catalog.Schema(catalog.Target{}, "")
	must(t, err)
	return parse[document](t, data)
}

func TestSchemaIsCurrent(t *testing.T) {
	const name = "volbridge/values.schema.json"
	schema := settingsSchema(t)
	schema["title"] = "volbridge chart values"
	delete(schema, "required")
	maps.Copy(schema["properties"].(document), parse[document](t, read(t, "deployment.schema.yaml")))
	want, err := json.MarshalIndent(schema, "", "  ")
	must(t, err)
	if want = append(want, '\n'); *update {
		must(t, os.WriteFile(name, want, 0o644))
	}
	if diff := cmp.Diff(string(want), string(read(t, name))); diff != "" {
		t.Errorf("%s is stale; run this test with -update (-want +got):\n%s", name, diff)
	}
}

// The chart's rights follow its values, so they must have the defaults that the syncer has.
func TestValuesHoldTheDefaultSettings(t *testing.T) {
	if diff := cmp.Diff(config.Default(), parse[config.Settings](t, read(t, "volbridge/values.yaml"))); diff != "" {
		t.Errorf("values.yaml (-defaults +chart):\n%s", diff)
	}
}

func TestEverySectionOfTheSettingsReachesTheSyncer(t *testing.T) {
	want := slices.Sorted(maps.Keys(settingsSchema(t)["properties"].(document)))
	got := slices.Sorted(maps.Keys(parse[document](t, []byte(render(t, "").variable("VOLBRIDGE_SETTINGS")))))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the sections (-settings +passed on):\n%s", diff)
	}
}
