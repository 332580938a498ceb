package wrapper

import (
	"path/filepath"
	"regexp"
	"slices"

	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

var overlayName = regexp.MustCompile(`^(values|vcluster)[-_.].+(\.ya?ml)$`)

// Base returns the values that Helm is given before those of a file: for a parent chart its values.yaml, and for
// values-prod.yaml a values.yaml beside it. The second is a guess.
func (f *Finder) Base(v Values) (base Values, isGuess, ok bool) {
	dir, name := filepath.Split(v.Files[0])
	match := overlayName.FindStringSubmatch(name)
	isGuess = v.Kind != Subchart || v.IsGuess
	switch {
	case v.Kind != Bare && v.Kind != Subchart || name == "values.yaml":
		return base, false, false
	case !isGuess:
		name = "values.yaml"
	case match != nil:
		name = match[1] + match[2]
	default:
		return base, false, false
	}
	file, err := f.tree.Open(filepath.Join(dir, name))
	if err != nil {
		return base, false, false
	}
	for _, base := range f.Find(file) {
		isSame := base.Kind == v.Kind && slices.Equal(base.origins[0].path, v.origins[0].path)
		if isSame && !slices.ContainsFunc(base.Layers, isNoMap) && (base.Kind == Subchart || vcluster.Recognises(yamltree.Merge(base.Layers...))) {
			base.Notes = nil
			return base, isGuess, true
		}
	}
	return base, false, false
}

func isNoMap(layer *yamltree.Node) bool { return !layer.Is(yamltree.Map) }
