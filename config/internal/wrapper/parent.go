package wrapper

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/filetree"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// parentChart is a Chart.yaml. Its root is nil if the directory has none.
type parentChart struct {
	root *yamltree.Node
	// templates returns the text of all its templates.
	templates func() string
	// fault says why it could not be read.
	fault error
}

func (f *Finder) parentBeside(file *yamltree.File) *parentChart {
	if file.Source.Name == filetree.Stdin {
		return &parentChart{}
	}
	return f.parentIn(filepath.Dir(file.Source.Name))
}

func (f *Finder) parentIn(dir string) *parentChart {
	if f.parents[dir] == nil {
		f.parents[dir] = &parentChart{}
		if file, err := f.tree.Open(filepath.Join(dir, "Chart.yaml")); err == nil {
			f.parents[dir].root = yamltree.Merge(file.Documents...)
			f.parents[dir].templates = func() string { return f.textBelow(filepath.Join(dir, "templates")) }
		} else if !errors.Is(err, filetree.ErrMissing) && f.exists(dir) {
			f.parents[dir].fault = err
		}
	}
	return f.parents[dir]
}

func (f *Finder) textBelow(dir string) string {
	var text strings.Builder
	entries, _ := f.tree.Search(dir) // What cannot be read uses no values.
	for _, entry := range entries {
		data, _ := f.tree.Read(entry.Name)
		text.Write(data)
	}
	return text.String()
}

// misplaced warns of vCluster's keys beside the dependency's, unless the parent has its own use for them.
func (p *parentChart) misplaced(whole Values, key string) []finding.Finding {
	var findings []finding.Finding
	for _, e := range yamltree.Merge(whole.Layers...).Fields() {
		isDependency := slices.ContainsFunc(p.root.Get("dependencies").Elements(), func(d *yamltree.Node) bool { return keyOfDependency(d) == e.Key })
		if !isDependency && vcluster.Recognises(yamltree.NewMap(e)) && !strings.Contains(p.templates(), ".Values."+e.Key) {
			findings = append(findings, finding.AsWarning(finding.New(e.Pos, yamltree.Path{{Key: e.Key}}, finding.NoEffect,
				e.Key+" has no effect: Helm gives it to the parent chart, and not to vCluster", "move it below "+finding.Quote(key+":"))))
		}
	}
	return findings
}

func keyOfDependency(dependency *yamltree.Node) string {
	return cmp.Or(dependency.Get("alias"), dependency.Get("name")).Scalar()
}

// subcharts returns what whole gives to each dependency on vCluster, and whether there is such a dependency.
func (p *parentChart) subcharts(whole Values) (found []Values, isParent bool) {
	for _, dependency := range p.root.Get("dependencies").Elements() {
		distro, ok := vcluster.DistroOfChart(dependency.Get("name").Scalar())
		if !ok {
			continue
		}
		isParent = true
		key := keyOfDependency(dependency)
		v := whole.under(key)
		if len(found) == 0 {
			misplaced := p.misplaced(whole, key)
			v.Findings = slices.Concat(v.Findings, misplaced)
			if len(v.Layers) == 0 && len(misplaced) > 0 && whole.Kind == Manifest {
				v.add(nil, origin{place: whole.origins[0].place, form: readOnly})
			}
		}
		if len(v.Layers) > 0 {
			v.ChartDistro = distro
			v.pin(dependency.Get("version"))
			v.ParentKeys = append(v.ParentKeys, conditionKeys(dependency, key)...)
			found = append(found, v)
		}
	}
	return found, isParent
}

// findInBare looks for a parent chart's keys in values that no manifest holds.
func findInBare(bare Values, parent *parentChart) []Values {
	if parent.fault != nil {
		bare.Notes = append(bare.Notes, "the Chart.yaml beside it cannot be read: "+parent.fault.Error())
	}
	merged := yamltree.Merge(bare.Layers...)
	switch found, isParent := parent.subcharts(bare); {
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
	sub := v
	sub.Kind, sub.ParentKeys, sub.Layers, sub.origins = max(v.Kind, Subchart), []string{"global"}, nil, nil
	sub.Notes, sub.Files = slices.Clip(v.Notes), slices.Clip(v.Files)
	for i, layer := range v.Layers {
		if entry, ok := layer.Find(yamltree.Path{{Key: key}}); ok {
			at := v.origins[i]
			if at.place = at.key(key); at.form != asTree {
				at.form = readOnly
			}
			sub.add(entry.Value, at)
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
