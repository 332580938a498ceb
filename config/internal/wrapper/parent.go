package wrapper

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// ParentChart is a Chart.yaml.
type ParentChart struct {
	root *yamltree.Node
	// fault says why it could not be read.
	fault error
}

// ReadParentChart returns the Chart.yaml in a directory, or nil if it has none.
func ReadParentChart(dir string) *ParentChart {
	name := filepath.Join(dir, "Chart.yaml")
	data, err := yamltree.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return &ParentChart{fault: err}
	}
	file, parseErr := yamltree.Parse(name, data)
	if parseErr != nil {
		return &ParentChart{fault: parseErr}
	}
	return &ParentChart{root: yamltree.Merge(file.Documents...)}
}

// findInBare looks for a parent chart's keys in values that no manifest holds.
func findInBare(bare Values, parent *ParentChart) []Values {
	merged := yamltree.Merge(bare.Layers...)
	var found []Values
	isParent := false
	if parent != nil {
		if parent.fault != nil {
			bare.Notes = append(bare.Notes, "the Chart.yaml beside it cannot be read: "+parent.fault.Error())
		}
		for _, dependency := range parent.root.Get("dependencies").Elements() {
			distro, ok := vcluster.DistroOfChart(dependency.Get("name").Scalar())
			if !ok {
				continue
			}
			isParent = true
			key := cmp.Or(dependency.Get("alias"), dependency.Get("name")).Text
			if _, ok := merged.Find(yamltree.Path{{Key: key}}); ok {
				v := bare.under(key)
				v.ChartDistro = distro
				v.pin(dependency.Get("version"))
				v.ParentKeys = append(v.ParentKeys, conditionKeys(dependency, key)...)
				found = append(found, v)
			}
		}
	}
	switch {
	case len(found) > 0, isParent && !vcluster.Recognises(merged):
		return found
	case vcluster.LooksLikeParent(merged):
		v := bare.under("vcluster")
		v.IsGuess, v.ParentKeys = true, append(v.ParentKeys, "enabled")
		v.Notes = append(v.Notes, `taken for a parent chart's values, with vCluster's under the key "vcluster"; no Chart.yaml beside it says so`)
		return []Values{v}
	}
	return []Values{bare}
}

func (v Values) under(key string) Values {
	sub := Values{Kind: Subchart, Notes: v.Notes, ParentKeys: []string{"global"}}
	path := yamltree.Path{{Key: key}}
	for i, layer := range v.Layers {
		if entry, ok := layer.Find(path); ok {
			sub.add(entry.Value, slot{v.slots[i].document, path})
		}
	}
	return sub
}

func conditionKeys(dependency *yamltree.Node, key string) []string {
	var keys []string
	for condition := range strings.SplitSeq(dependency.Get("condition").Scalar(), ",") {
		if below, ok := strings.CutPrefix(strings.TrimSpace(condition), key+"."); ok {
			keys = append(keys, below)
		}
	}
	return keys
}
