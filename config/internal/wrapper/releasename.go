package wrapper

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/volbridge/volbridge/config/internal/filetree"
)

// isInOuterChart reports whether a file lies below the templates directory of a chart, as in an app of apps.
func (f *Finder) isInOuterChart(name string) bool {
	if name == filetree.Stdin {
		return false
	}
	for dir := filepath.Dir(f.tree.ID(name)); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		// The chart lies above the file's own directory, which is as far as the tree may reach.
		if _, err := os.Stat(filepath.Join(dir, "..", "Chart.yaml")); err == nil && filepath.Base(dir) == "templates" {
			return true
		}
	}
	return false
}

// knownName returns the name of the Helm release, or "". A kustomization can rename a wrapper, so outside
// a chart only a name that is given outright counts.
func (r *releaseReader) knownName() string {
	name := ""
	if r.format.nameKey != "" {
		name = r.release.text(r.format.nameKey)
	}
	if name == "" && r.IsInOuterChart && r.format.defaultName != nil {
		name = r.format.defaultName(r.object)
	}
	if len(validation.IsDNS1123Label(name)) > 0 {
		return "" // It is yet to be filled in.
	}
	return name
}

func objectName(object place) string { return object.text("metadata.name") }

func fluxReleaseName(object place) string {
	const longest = 53 // Flux shortens a longer one.
	if name := strings.TrimPrefix(object.text("spec.targetNamespace")+"-"+objectName(object), "-"); len(name) <= longest {
		return name
	}
	return ""
}

func crossplaneReleaseName(object place) string {
	return cmp.Or(object.below("metadata.annotations").key("crossplane.io/external-name").text(""), objectName(object))
}
