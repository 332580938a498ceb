package inspect

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"
)

func TestTroubleshootingHasAnEntryForEachReason(t *testing.T) {
	page, err := os.ReadFile("../../../docs/troubleshooting.md")
	if err != nil {
		t.Fatal(err)
	}
	entries := sets.New[string]()
	_, table, _ := strings.Cut(string(page), "\n## Reasons\n")
	for _, row := range regexp.MustCompile("(?m)^\\| `([^|]+)` \\| [^|\\s]").FindAllStringSubmatch(table, -1) {
		entries.Insert(strings.Split(row[1], "`, `")...)
	}
	reasons := declaredReasons(t)
	if missing := reasons.Difference(entries); missing.Len() > 0 {
		t.Errorf("docs/troubleshooting.md needs an entry in its table of reasons for each of %v", sets.List(missing))
	}
	if stale := entries.Difference(reasons); stale.Len() > 0 {
		t.Errorf("docs/troubleshooting.md has entries for %v, which are not reasons", sets.List(stale))
	}
}

// declaredReasons finds each constant of type Reason in the syncer, so that no list has to be kept.
func declaredReasons(t *testing.T) sets.Set[string] {
	reasons := sets.New[string]()
	collect := func(node ast.Node) bool {
		if spec, isValue := node.(*ast.ValueSpec); isValue && spec.Type != nil && strings.TrimPrefix(types.ExprString(spec.Type), "plan.") == "Reason" {
			for _, value := range spec.Values {
				if reason, err := strconv.Unquote(types.ExprString(value)); err == nil {
					reasons.Insert(reason)
				}
			}
		}
		return true
	}
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err == nil {
			ast.Inspect(file, collect)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return reasons
}
