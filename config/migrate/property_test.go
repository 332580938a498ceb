package migrate_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/volbridge/volbridge/config/catalog"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/linter"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/target"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
	"github.com/volbridge/volbridge/config/migrate"
)

func TestMain(m *testing.M) {
	// A seed keeps the run repeatable; -rapid.seed=0 picks a new one.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "400", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func parseTarget(t interface{ Fatal(...any) }, text string) catalog.Target {
	parsed, err := catalog.ParseTarget(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// drawValues draws values from the keys that the tables give a release.
func drawValues(t *rapid.T, key *shape.Key, r shape.Release) *yamltree.Node {
	form := key.In(r)
	switch {
	case key != vcluster.Keys() && rapid.IntRange(0, 30).Draw(t, "null") == 17:
		return yamltree.ParseScalar("null")
	case len(form.Allowed) > 0:
		return yamltree.ParseScalar(rapid.SampledFrom(form.Allowed).Draw(t, "choice"))
	case form.Type&shape.Bool != 0:
		return yamltree.NewBool(rapid.Bool().Draw(t, "on"))
	case form.Type&shape.Int != 0:
		return yamltree.ParseScalar(fmt.Sprint(rapid.IntRange(1, 3).Draw(t, "number")))
	case form.Type&shape.List != 0:
		return yamltree.NewList(rapid.SliceOfN(rapid.Custom(func(t *rapid.T) *yamltree.Node {
			rapid.Bool().Draw(t, "item") // Custom must draw something, and an empty map does not.
			return drawValues(t, key.Child(shape.AnyItem), r)
		}), 0, 2).Draw(t, "items")...)
	case form.Type&(shape.Object|shape.Map) != 0:
		var entries []yamltree.Entry
		if named := key.Named(r); len(named) > 0 {
			for _, i := range rapid.SliceOfNDistinct(rapid.IntRange(0, len(named)-1), 1, min(len(named), 4), rapid.ID).Draw(t, "keys") {
				// Rapid favours small numbers, which would starve the end of the alphabet.
				child := named[(i+rapid.IntRange(0, 1<<20).Draw(t, "spin")*7919)%len(named)]
				if !slices.ContainsFunc(entries, func(e yamltree.Entry) bool { return e.Key == child.Name }) {
					entries = append(entries, yamltree.Entry{Key: child.Name, Value: drawValues(t, child, r)})
				}
			}
		} else if form.Type&shape.Map != 0 {
			entries = append(entries, yamltree.Entry{Key: "example.com/Key", Value: drawValues(t, key.Child(shape.AnyKey), r)})
		}
		return yamltree.NewMap(entries...)
	}
	return yamltree.NewString(rapid.SampledFrom([]string{
		"text", "", "5Gi", "yes", "a=b,c=d", "registry.example.com:5000/a/b:v1", "team/name", "90m", "two\nlines # of text\n",
		"--tls-san=a,b", "--enable-scheduler", "--node-selector=a=b", "--sync=-pods,nodes", "--other=1", "version: v1beta1\n",
	}).Draw(t, "text"))
}

// addComments numbers some lines with comments, above them and behind them.
func addComments(t *rapid.T, text string) string {
	var b strings.Builder
	inText := false
	for i, line := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
		indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
		inText = inText && slices.Contains([]string{"two", "lines # of text", "version: v1beta1"}, strings.TrimSpace(line))
		switch place := rapid.IntRange(0, 5).Draw(t, "comment"); {
		case inText:
		case place == 1:
			line = fmt.Sprintf("\n%s# comment%d.\n%s", indent, i, line)
		case place == 2:
			line += fmt.Sprintf(" # comment%d.", i)
		}
		inText = inText || strings.Contains(line, " |")
		b.WriteString(line + "\n")
	}
	return b.String()
}

func indent(text string, by int) string {
	return regexp.MustCompile(`(?m)^(.)`).ReplaceAllString(text, strings.Repeat(" ", by)+"$1")
}

func helmRelease(version, values string) string {
	return "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec:\n  chart:\n    spec:\n      chart: vcluster\n" +
		"      version: " + version + "\n  values:\n" + indent(values, 4) + "  interval: 5m\n"
}

func application(version, values string) string {
	return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec:\n  sources:\n  - chart: vcluster\n" +
		"    targetRevision: " + version + "\n    helm:\n      values: |\n" + indent(values, 8) + "  project: default\n"
}

type fataler interface {
	Fatalf(format string, args ...any)
}

// checkPromises converts input, and checks that the result is a fixed point, and passes lint but for
// the combinations that the report names as unresolved.
func checkPromises(t fataler, input []byte, options migrate.Options) converted {
	once, err := convertOne("-", input, options)
	if err != nil {
		t.Fatalf("%v\n%s", err, input)
	}
	report, err := linter.Check([]string{"-"}, linter.Options{For: target.Of(options.To), Stdin: bytes.NewReader(once.Data)})
	unnamed := slices.DeleteFunc(report.Findings, func(f finding.Finding) bool {
		return slices.ContainsFunc(once.Report.Unresolved, func(key migrate.Key) bool { return key.Path == f.Path }) &&
			(strings.Contains(f.Message, "cannot run with") || strings.Contains(f.Message, "refuses to start with"))
	})
	if err != nil || finding.HasError(unnamed) || report.Files != 1 {
		t.Fatalf("lint for %s: %v %v\n%s\nfrom\n%s", options.To, err, report, once.Data, input)
	}
	twice, err := convertOne("-", once.Data, options)
	if err != nil || !bytes.Equal(once.Data, twice.Data) {
		t.Fatalf("converting again to %s gave %v\n%s\nafter\n%s\nfrom\n%s", options.To, err, twice.Data, once.Data, input)
	}
	return once
}

func TestResultPassesLintKeepsCommentsAndIsAFixedPoint(t *testing.T) {
	// Most keys change at 0.20, so half of the draws lie before it.
	release := rapid.Map(rapid.OneOf(rapid.IntRange(15, 19), rapid.IntRange(20, int(vcluster.Newest))), func(r int) shape.Release { return shape.Release(r) })
	rapid.Check(t, func(t *rapid.T) {
		from := release.Draw(t, "from")
		values := drawValues(t, vcluster.Keys(), from)
		if rapid.IntRange(0, 4).Draw(t, "mixed") == 3 {
			values = yamltree.Merge(values, drawValues(t, vcluster.Keys(), release.Draw(t, "other")))
		}
		input := addComments(t, yamltree.Format(values))
		switch rapid.IntRange(0, 3).Draw(t, "wrapper") {
		case 1:
			input = helmRelease(from.String()+".0", input)
		case 2:
			input = application(from.String()+".0", input)
		}
		options := migrate.Options{To: parseTarget(t, "vcluster@"+release.Draw(t, "to").String())}
		switch rapid.IntRange(0, 5).Draw(t, "options") {
		case 1:
			options.From = parseTarget(t, "vcluster@"+from.String())
		case 2:
			options.To = parseTarget(t, "volbridge/v1")
		case 3:
			options.Distro = string(rapid.SampledFrom(vcluster.Distros()).Draw(t, "distro"))
		}

		output := string(checkPromises(t, []byte(input), options).Data)
		for _, comment := range regexp.MustCompile(`# comment\d+\.`).FindAllString(input, -1) {
			if count := strings.Count(output, comment); count != 1 {
				t.Fatalf("%q appears %d times in\n%s\nfrom\n%s", comment, count, output, input)
			}
		}
	})
}

// TestNoValueIsDroppedInSilence takes every string in the tables across the whole range of releases.
func TestNoValueIsDroppedInSilence(t *testing.T) {
	const marker = "marker"
	var walk func(key *shape.Key, r shape.Release, to string, wrap func(*yamltree.Node) *yamltree.Node)
	walk = func(key *shape.Key, r shape.Release, to string, wrap func(*yamltree.Node) *yamltree.Node) {
		if form := key.In(r); form.Type&(shape.String|shape.Any) != 0 && len(form.Allowed) == 0 {
			input := yamltree.Format(wrap(yamltree.NewString(marker)))
			result := checkPromises(t, []byte(input), migrate.Options{To: parseTarget(t, to)})
			file, _ := yamltree.Parse("", result.Data)
			isCarried := strings.Contains(yamltree.Format(file.Documents[0]), marker)
			isNamed := slices.ContainsFunc(result.Notes, func(note string) bool { return strings.Contains(note, "left as a comment") })
			if !isCarried && (!isNamed || !bytes.Contains(result.Data, []byte(marker))) {
				t.Errorf("converting to %s lost a value:\n%s\nfrom\n%s", to, result.Data, input)
			}
		}
		for _, child := range key.Children {
			if child.Releases().Has(r) {
				walk(child, r, to, func(n *yamltree.Node) *yamltree.Node {
					if child.Name == shape.AnyItem {
						return wrap(yamltree.NewList(n))
					}
					return wrap(yamltree.NewMap(yamltree.Entry{Key: child.Name, Value: n}))
				})
			}
		}
	}
	for _, trip := range []struct {
		from shape.Release
		to   string
	}{{15, "vcluster@0.36"}, {19, "vcluster@0.20"}, {20, "vcluster@0.19"}, {29, "vcluster@0.36"}, {36, "vcluster@0.15"}} {
		walk(vcluster.Keys(), trip.from, trip.to, func(n *yamltree.Node) *yamltree.Node { return n })
	}
}

func FuzzConvert(f *testing.F) {
	for i, seed := range []string{
		"sync:\n  persistentvolumes: # why\n    enabled: yes\n\n# about flags\nsyncer:\n  extraArgs: [--tls-san, a]\n",
		"sync: {toHost: {storageClasses: &on {enabled: true}, persistentVolumes: *on}}\n---\ntelemetry: {enabled: false}\n",
		"a: &a\n  enabled: true\nsync:\n  nodes:\n    <<: *a\n  nodes: {}\ninit:\n  manifests: |+\n    # text\n\n",
		`{"controlPlane": {"distro": {"k3s": {"image": {"tag": "v1"}}}}}`,
		"apiVersion: volbridge/v1\nnaming: same\nsync:\n  fromHost:\n    storageClasses: {selector: {matchLabels: {a: b}}}\n",
		helmRelease("0.19.5", "isolation:\n  enabled: true\n"),
		application(`"0.3x"`, "policies:\n  podSecurityStandard: baseline\n"),
	} {
		f.Add([]byte(seed), uint8(i))
		f.Add([]byte(seed), uint8(i+1))
	}
	targets := []string{"vcluster@0.20", "vcluster@0.19.5", "vcluster@0.36", "volbridge/v1", "vcluster@0.15", "vcluster@0.27"}
	f.Fuzz(func(t *testing.T, input []byte, pick uint8) {
		options := migrate.Options{To: parseTarget(t, targets[int(pick)%len(targets)])}
		// A refusal must be about the input, and not about our own printing.
		if _, err := convertOne("-", input, options); err == nil || strings.Contains(err.Error(), "cannot be written") {
			checkPromises(t, input, options)
		}
	})
}
