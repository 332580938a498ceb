package shape

import (
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/yamltree"
	"github.com/volbridge/volbridge/config/words"
)

// Suggest returns the keys of release r that may have been meant by the unknown one at path:
// a sibling spelt nearly the same, or keys of the same name at another level of indentation.
func (k *Key) Suggest(path yamltree.Path, r Release) []yamltree.Path {
	parentPath, name := path.Parent(), path[len(path)-1].Key
	parent := k.At(parentPath)
	if parent == nil {
		return nil
	}
	if nested := yamltree.ParsePath(name); len(nested) > 1 && parent.At(nested).Releases().Has(r) {
		return []yamltree.Path{slices.Concat(parentPath, nested)}
	}
	if nearest, ok := words.Nearest(name, keyNames(parent.Named(r))); ok {
		return []yamltree.Path{parentPath.Key(nearest)}
	}
	// Most sections have a switch, so finding one nearby says nothing.
	if name == "enabled" {
		return nil
	}
	type area struct {
		section yamltree.Path
		depth   int
	}
	areas := []area{{parentPath, 1}, {parentPath, 2}}
	for above := parentPath; len(above) > 0; {
		above = above.Parent()
		areas = append(areas, area{above, 0})
	}
	if len(parentPath) > 1 {
		areas = append(areas, area{parentPath.Parent(), 1})
	}
	const mostUseful = 3
	for _, a := range areas {
		if found := k.At(a.section).find(a.section, name, r, a.depth); len(found) > mostUseful {
			return nil
		} else if len(found) > 0 {
			return found
		}
	}
	return nil
}

// find returns the keys called name that lie depth levels below the children of k, which is at path.
func (k *Key) find(path yamltree.Path, name string, r Release, depth int) []yamltree.Path {
	var found []yamltree.Path
	for _, child := range k.Children {
		switch {
		case child.Name == AnyKey || child.Name == AnyItem || !child.Releases().Has(r):
		case depth > 0:
			found = append(found, child.find(path.Key(child.Name), name, r, depth-1)...)
		case strings.EqualFold(child.Name, name):
			found = append(found, path.Key(child.Name))
		}
	}
	return found
}

// DidYouMean words suggestions as a remedy.
func DidYouMean(paths []yamltree.Path) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = path.String()
	}
	return "did you mean " + finding.Join(names, "or") + "?"
}
