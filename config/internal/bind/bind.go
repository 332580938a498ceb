// Package bind fills a settings struct from YAML, and reports every fault at its place in the file.
package bind

import (
	"encoding/json"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Decode merges layers over defaults, as Helm merges values. Each layer's keys are checked on their
// own, so that a later layer cannot hide a slip. S is a struct with json, doc and validate tags,
// and the format's name is for messages.
func Decode[S any](format string, defaults S, layers ...*yamltree.Node) (S, []finding.Finding) {
	keys := shape.Of(defaults)
	var findings []finding.Finding
	var fitting []*yamltree.Node
	for _, layer := range layers {
		findings = append(findings, finding.Duplicates(layer)...)
		misfits := keys.Check(layer, shape.Unversioned)
		for _, m := range misfits {
			findings = append(findings, keys.Explain(m, format))
		}
		if layer.Is(yamltree.Map) {
			fitting = append(fitting, unset(layer, misfits))
		}
	}
	root := yamltree.Merge(fitting...)

	settings := defaults
	encoded, err := json.Marshal(root.Plain())
	if err == nil {
		err = json.Unmarshal(encoded, &settings)
	}
	if err != nil {
		return defaults, append(findings, finding.New(root.Pos, nil, finding.WrongValue, err.Error(), "correct the value"))
	}
	findings = append(findings, validate(settings, root)...)
	// Advice drawn from half-read settings would mislead.
	if len(findings) == 0 {
		findings = withoutEffect(keys, root)
	}
	return settings, finding.Sorted(findings)
}

// unset removes the misfits, so that the rest can be validated. A list goes as a whole, because
// the items after a removed one would be reported under the wrong index.
func unset(layer *yamltree.Node, misfits []shape.Misfit) *yamltree.Node {
	paths := shape.Paths(misfits)
	for i, path := range paths {
		for depth, step := range path {
			if step.IsItem {
				paths[i] = path[:depth]
				break
			}
		}
	}
	return layer.Without(paths...)
}
