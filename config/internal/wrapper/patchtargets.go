package wrapper

import (
	"regexp"
	"slices"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

func (k *kustomizer) patchAll(kustomization place, resources []resource) {
	// byName holds the indexes of the resources by their name, and all of them under "".
	byName := map[string][]int{}
	for i, r := range resources {
		for _, name := range slices.Compact([]string{"", r.text("metadata.name")}) {
			byName[name] = append(byName[name], i)
		}
	}
	for _, item := range slices.Concat(kustomization.all("patchesStrategicMerge[]"), kustomization.all("patches[]"), kustomization.all("patchesJson6902[]")) {
		patches := k.patchesAt(item)
		if len(patches) == 0 && slices.ContainsFunc(resources, k.installsVCluster) {
			k.warn(item, "it cannot be read", "correct it, or "+widenTree)
		}
		for _, patch := range patches {
			isHit := false
			for _, i := range byName[plainName(item.get("target"), patch.root)] {
				r := resources[i]
				if !isTarget(r.place, item.get("target"), patch.root) {
					continue
				}
				isHit = true
				resources[i].root = r.root.With(r.path, patched(r.value(), patch.root))
				resources[i].patches = append(slices.Clip(r.patches), patch)
				if movesOrCopies(patch.root) && k.installsVCluster(r) {
					k.warn(item, "volbridge does not apply the operations move and copy", renderFirst)
				}
			}
			if !isHit && isForVCluster(item.get("target"), patch.root) {
				k.warn(item, "it is for no wrapper in the directories that were given", "check its target, or "+widenTree)
			}
		}
	}
}

func (k *kustomizer) installsVCluster(r resource) bool {
	return slices.ContainsFunc(k.releases(reader{object: r.place, home: r.home}), (*releaseReader).takeChart)
}

// warn leaves the patches of other kustomizations to them.
func (k *kustomizer) warn(item place, cause, remedy string) {
	if item.file == k.top {
		k.unread = append(k.unread, finding.AsWarning(finding.New(item.entry().Pos, nil, finding.UnreadValues, "this is not checked: "+cause, remedy)))
	}
}

// patchesAt returns the documents of a patch, which is either text or a file.
func (k *kustomizer) patchesAt(item place) []patch {
	text, name := item.below("patch"), item.below("path")
	if item.value().Is(yamltree.String) {
		text, name = item, item
	}
	if name.value() != nil {
		if file, err := k.tree.Open(besides(name)); err == nil {
			return patchesIn(file, true, item)
		}
	}
	if text.value().Is(yamltree.String) {
		if file, err := yamltree.ParseEmbedded(text.value()); err == nil {
			return patchesIn(file, false, item)
		}
	}
	return nil
}

// isTarget reports whether a patch is for an object. With no target, the patch names the object itself.
func isTarget(object place, target, patch *yamltree.Node) bool {
	namespace := object.text("metadata.namespace")
	if target == nil {
		wanted := patch.Get("metadata.namespace").Scalar()
		return patch.Get("kind").Scalar() == object.text("kind") && patch.Get("metadata.name").Scalar() == object.text("metadata.name") &&
			(wanted == namespace || wanted == "" || namespace == "")
	}
	for key, actual := range map[string]string{"kind": object.text("kind"), "group": object.group(), "name": object.text("metadata.name"), "namespace": namespace} {
		if wanted := target.Get(key).Scalar(); wanted != "" && actual != "" {
			if !matchesWhole(wanted, actual) {
				return false
			}
		}
	}
	return selects(target.Get("labelSelector"), object.get("metadata.labels")) && selects(target.Get("annotationSelector"), object.get("metadata.annotations"))
}

func matchesWhole(pattern, text string) bool {
	if regexp.QuoteMeta(pattern) == pattern {
		return pattern == text
	}
	matches, _ := regexp.MatchString("^(?:"+pattern+")$", text) // A broken pattern matches nothing.
	return matches
}

// plainName returns the one name that a patch is for, or "" if there may be several.
func plainName(target, patch *yamltree.Node) string {
	if target == nil {
		return patch.Get("metadata.name").Scalar()
	}
	if name := target.Get("name").Scalar(); regexp.QuoteMeta(name) == name {
		return name
	}
	return ""
}
