package lint

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/helmchart"
	"github.com/volbridge/volbridge/config/internal/helmvalues"
	"github.com/volbridge/volbridge/config/internal/installation"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/wrapper"
)

var helmCases = flag.Int("helm-cases", 60, "how many sets of random layers to compare with Helm")

const ownChart = "testdata/chart"

// dice draws values, most of which fit the chart, so that the verdict often hangs on one of them.
type dice struct{ *rand.Rand }

func (d dice) oneOf(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d dice) section(depth int, keys ...string) string {
	var entries []string
	for _, i := range d.Perm(len(keys))[:1+d.IntN(2)] {
		entries = append(entries, keys[i]+": "+d.value(keys[i], depth))
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

func (d dice) value(key string, depth int) string {
	switch roll := d.IntN(25); {
	case roll < 3:
		return d.oneOf("null", "~", "")
	case roll == 3:
		return d.oneOf("A", "21", "1.5", "no", `"true"`, "[]", "[a, b, c]", "[null]", "[{a: null}]", "{other: 1}")
	}
	switch key {
	case "flag":
		return d.oneOf("true", "off", "yes", "auto")
	case "count":
		return d.oneOf("3", "0x10", "4.0", "010")
	case "text", "spare":
		return d.oneOf("d", "'on'")
	case "items":
		return d.oneOf("[]", "[b]", "[c, d]")
	}
	if depth > 2 {
		return "{}"
	}
	return d.section(depth+1, "flag", "count", "text", "items", "spare", "inner")
}

// layers writes up to three files, some of several documents.
func (d dice) layers(t *testing.T) (files []wrapper.Text) {
	dir := t.TempDir()
	for i := range 1 + d.IntN(3) {
		document := func() string { return d.section(0, "alpha", "beta", "gamma", "spare") + "\n" }
		text := d.oneOf("", "", "", "", "---\n", "# a\n---\n", "---\n# a\n---\n", document()+"---\n") + document()
		files = append(files, wrapper.Text{Name: filepath.Join(dir, fmt.Sprint(i, ".yaml")), Data: []byte(text)})
		if err := os.WriteFile(files[i].Name, files[i].Data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func installHelm(t *testing.T, tool string) string {
	cmd := exec.CommandContext(t.Context(), "../../e2e/tools/install.sh", tool)
	cmd.Stderr = os.Stderr
	dir, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(strings.TrimSpace(string(dir)), "helm")
}

// askHelm returns the values that the templates get, and whether the schema takes them.
func askHelm(t *testing.T, helm string, names []string) (values any, isValid bool) {
	template := func(flags ...string) ([]byte, error) {
		return exec.CommandContext(t.Context(), helm, append(flags, "template", ownChart, "--kubeconfig", os.DevNull, "--values", strings.Join(names, ","))...).Output()
	}
	out, err := template()
	isValid = err == nil
	if failure := (*exec.ExitError)(nil); errors.As(err, &failure) && bytes.Contains(failure.Stderr, []byte("specifications of the schema")) {
		out, err = template("--skip-schema-validation=true")
	}
	var rendered struct{ Values any }
	if err = errors.Join(err, yaml.Unmarshal(out, &rendered)); err != nil {
		t.Fatalf("%s: %v", helm, err)
	}
	return rendered.Values, isValid
}

func effectiveValues(t *testing.T, files []wrapper.Text, chart vcluster.Chart) (values any) {
	workspace, err := installation.Open("", files...)
	if err != nil {
		t.Fatal(err)
	}
	var layers []wrapper.Values
	for _, file := range workspace.Files {
		layers = append(layers, workspace.Find(file)...)
	}
	data, err := json.Marshal(chart.Effective(workspace.Merged(layers).Given(chart.Helm)).PlainWithNulls())
	if err = errors.Join(err, json.Unmarshal(data, &values)); err != nil {
		t.Fatal(err)
	}
	return values
}

func TestRandomLayersMeanWhatTheyDoToHelm(t *testing.T) {
	programs := map[helmvalues.Helm]string{helmvalues.Helm3: installHelm(t, "helm3"), helmvalues.Helm4: installHelm(t, "helm4")}
	chart, err := helmchart.Load(ownChart, vcluster.Version{})
	if err != nil {
		t.Fatal(err)
	}
	refused := 0
	// Seed 444 is a rare one: a null that the next document of its file replaces.
	const firstSeed = 400
	for seed := firstSeed; seed < firstSeed+*helmCases; seed++ {
		files := dice{rand.New(rand.NewPCG(uint64(seed), 0))}.layers(t)
		var names []string
		shown := fmt.Sprintf("seed %d:\n", seed)
		for _, file := range files {
			names, shown = append(names, file.Name), shown+"# "+filepath.Base(file.Name)+"\n"+string(file.Data)
		}
		report, err := Check(names, Options{Merge: true, Chart: ownChart})
		if err != nil {
			t.Fatal(err)
		}
		for helm, program := range programs {
			want, isValid := askHelm(t, program, names)
			if diff := cmp.Diff(want, effectiveValues(t, files, vcluster.Chart{Helm: helm}.With(chart))); diff != "" {
				t.Errorf("%s(-%s +ours):\n%s", shown, helm, diff)
			}
			if fails := failsWith(report, helm); fails == isValid {
				t.Errorf("%s%s takes them: %t, and lint says %v", shown, helm, isValid, report.findings)
			}
			if !isValid {
				refused++
			}
		}
	}
	if verdicts := len(programs) * *helmCases; refused < verdicts/5 || refused > verdicts*4/5 {
		t.Errorf("Helm refused %d of %d, so one verdict is hardly tested", refused, verdicts)
	}
}

// failsWith reports whether there is an error that is not marked for the other version of Helm.
func failsWith(report Report, helm helmvalues.Helm) bool {
	return slices.ContainsFunc(report.findings, func(f finding.Finding) bool {
		return f.Severity == finding.Error && (!strings.Contains(f.Message, "(with Helm") || strings.Contains(f.Message, helm.String()))
	})
}
