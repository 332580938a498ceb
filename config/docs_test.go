package config

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/volbridge/volbridge/config/internal/shape"
)

var update = flag.Bool("update", false, "rewrite the reference in docs/settings.md")

func TestSettingsReferenceIsCurrent(t *testing.T) {
	const page, marker = "../docs/settings.md", "<!-- The rest is generated: go test ./config -run Reference -update -->\n"
	data, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	prose, got, found := strings.Cut(string(data), marker)
	if !found {
		t.Fatalf("%s lacks the line %s", page, marker)
	}
	want := reference(t)
	if *update {
		if err := os.WriteFile(page, []byte(prose+marker+want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s is stale; run this test with -update (-want +got):\n%s", page, diff)
	}
}

func reference(t *testing.T) string {
	var b strings.Builder
	b.WriteString("\n| Setting | Takes | Default | Meaning |\n|---|---|---|---|\n")
	for _, setting := range shape.Of(Default()).Settings() {
		if setting.Doc == "" {
			t.Errorf("%s has no doc tag", setting.Path)
		}
		takes, fallback := setting.In(shape.Unversioned).Describe(), "empty"
		if setting.In(shape.Unversioned).Type == shape.Object {
			takes = "a label selector"
		}
		if setting.Default != nil && setting.Default != "" {
			fallback = fmt.Sprintf("`%v`", setting.Default)
		}
		if setting.Name == "apiVersion" {
			fallback = "required"
		}
		fmt.Fprintf(&b, "| `%s` | %s | %s | %s |\n", setting.Path, takes, fallback, setting.Doc)
	}
	return b.String()
}
