package shape

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Suggest returns the key of release r that was most likely meant by the unknown one at path:
// a sibling spelt nearly the same, or a key of the same name at another level of indentation.
func (k *Key) Suggest(path yamltree.Path, r Release) (yamltree.Path, bool) {
	parentPath, name := path.Parent(), path[len(path)-1].Key
	parent := k.At(parentPath)
	if parent == nil {
		return nil, false
	}
	if nested := yamltree.ParsePath(name); len(nested) > 1 && parent.At(nested).Releases().Has(r) {
		return slices.Concat(parentPath, nested), true
	}
	if nearest, ok := Nearest(name, keyNames(parent.Named(r))); ok {
		return parentPath.Key(nearest), true
	}
	// Most sections have a switch, so finding one nearby says nothing.
	if name == "enabled" {
		return nil, false
	}
	if found, ok := parent.findBelow(parentPath, name, r, 2); ok {
		return found, true
	}
	for above := parentPath; len(above) > 0; {
		above = above.Parent()
		depth := 0
		if len(above) > 0 && len(above) == len(parentPath)-1 {
			depth = 1
		}
		if found, ok := k.At(above).findBelow(above, name, r, depth); ok {
			return found, true
		}
	}
	return nil, false
}

// findBelow looks for name among the children of k, and then up to depth levels further down.
func (k *Key) findBelow(path yamltree.Path, name string, r Release, depth int) (yamltree.Path, bool) {
	children := k.Named(r)
	for _, child := range children {
		if strings.EqualFold(child.Name, name) {
			return path.Key(child.Name), true
		}
	}
	var best yamltree.Path
	if depth > 0 {
		for _, child := range children {
			if found, ok := child.findBelow(path.Key(child.Name), name, r, depth-1); ok && (best == nil || len(found) < len(best)) {
				best = found
			}
		}
	}
	return best, best != nil
}

// Nearest returns the candidate that word is a slip for, if there is one.
func Nearest(word string, candidates []string) (string, bool) {
	word = strings.ToLower(word)
	best, bestDistance := "", min(max(len(word)/3, 2), len(word)/2, 4)+1
	for _, candidate := range candidates {
		if max(len(word)-len(candidate), len(candidate)-len(word)) >= bestDistance {
			continue
		}
		if distance := levenshtein.ComputeDistance(word, strings.ToLower(candidate)); distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best, best != ""
}
