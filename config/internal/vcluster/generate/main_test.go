package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func wantFiles(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	for name, text := range want {
		got, err := os.ReadFile(filepath.Join(dir, name))
		if diff := cmp.Diff(text, string(got)); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
	}
}

const (
	keysHeader     = "path\ttype\tsince\tuntil\tallowed\trequired\n"
	defaultsHeader = "distro\tpath\tvalue\tsince\tuntil\tif_null\n"
	releasesHeader = "release\tlast\tk8s\n"
)

func chartOf(t *testing.T, version, schema string) string {
	return writeFiles(t, map[string]string{
		"Chart.yaml": "name: vcluster\nversion: " + version, "values.schema.json": `{"type": "object", "additionalProperties": false, "properties": {` + schema + `}}`,
		"values.yaml": "warp: {enabled: true, name: a, a.b: [c]}\nwing: {enabled: false, span: 2}",
	})
}

// needsName stands for a chart whose templates read warp.name, and wing.span if that part is on.
func needsName(values *yamltree.Node) (bool, error) {
	values = yamltree.Merge(yamltree.Literal("{warp: {name: a}, wing: {span: 2}}"), values)
	return values.Get("warp.name") != nil && (!values.Get("wing.enabled").IsTrue() || values.Get("wing.span") != nil), nil
}

func TestANewReleaseExtendsClosesAndAddsRows(t *testing.T) {
	tables := writeFiles(t, map[string]string{
		"keys.tsv":     keysHeader + "gone\tbool\t0.49\nstays\tbool\t0.49\nwidens\tbool\t0.49\n",
		"defaults.tsv": defaultsHeader + "\tgone\ttrue\t0.49\n",
		"releases.tsv": releasesHeader + "0.49\t0.49.1\t1.40\n",
	})
	const warp = `"warp": {"type": "object", "additionalProperties": false, "required": ["name", "size"], "properties": {"size": {"type": "string", "enum": ["s", "l"]}}}`
	first := chartOf(t, "0.50.0", `"stays": {"type": "boolean"}, "widens": {"type": "boolean"}, "brief": {"type": "array", "items": {"type": "integer"}}, `+warp)
	patch := chartOf(t, "0.50.1", `"stays": {"type": "boolean"}, "widens": {"type": "string"}, `+warp)
	for _, chart := range []string{first, patch, patch} {
		if err := addChart(tables, chart, needsName); err != nil {
			t.Fatal(err)
		}
	}
	wantFiles(t, tables, map[string]string{
		"keys.tsv": keysHeader + "brief\tlist\t0.50\nbrief[]\tint\t0.50\ngone\tbool\t0.49\t0.49\nstays\tbool\t0.49\nwarp\tobject\t0.50\t\t\tsize\n" +
			"warp.size\tstring\t0.50\t\ts|l\nwidens\tbool\t0.49\t0.49\nwidens\tbool|string\t0.50\n",
		"defaults.tsv": defaultsHeader + "\tgone\ttrue\t0.49\t0.49\n\twarp\t{}\t0.50\t\tfails\n\twarp.a\\.b\t...\t0.50\n" +
			"\twarp.enabled\ttrue\t0.50\n\twarp.name\t\"a\"\t0.50\t\tfails\n" +
			"\twing\t{}\t0.50\n\twing.enabled\tfalse\t0.50\n\twing.span\t2\t0.50\t\tfails if on\n",
		"releases.tsv": releasesHeader + "0.49\t0.49.1\t1.40\n0.50\t0.50.1\n",
		"newest.go":    fmt.Sprintf(newestFile, 50),
	})
}

func TestAChartThatCannotBeAddedChangesNothing(t *testing.T) {
	files := map[string]string{"keys.tsv": keysHeader, "defaults.tsv": defaultsHeader, "releases.tsv": releasesHeader + "0.49\t0.49.1\n"}
	tables := writeFiles(t, files)
	for version, cause := range map[string]string{"0.0.1": "names no release", "0.51.0": "in order", "0.50.0": "with no values at all"} {
		err := addChart(tables, chartOf(t, version, ""), func(*yamltree.Node) (bool, error) { return false, nil })
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", version, err)
		}
	}
	wantFiles(t, tables, files)
}
