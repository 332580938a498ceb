// Package bind fills a settings struct from YAML, and reports every fault at its place in the file.
package bind

import (
	"encoding/json"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Hint names a setting that is valid, but can have no effect beside the others.
type Hint struct {
	// Path is the setting's dotted path.
	Path            string
	Message, Remedy string
}

// Settings is a struct with json, doc and validate tags.
type Settings interface {
	Hints() []Hint
}

// Decode merges layers over defaults, as Helm merges values. Each layer's keys are checked on their
// own, so that a later layer cannot hide a slip. The format's name is for messages.
func Decode[S Settings](format string, defaults S, layers ...*yamltree.Node) (S, []finding.Finding) {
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
	// Hints drawn from half-read settings would mislead.
	if len(findings) == 0 {
		for _, hint := range settings.Hints() {
			path := yamltree.ParsePath(hint.Path)
			entry, _ := root.Find(path)
			findings = append(findings, finding.AsWarning(finding.New(entry.Pos, path, finding.NoEffect, hint.Message, hint.Remedy)))
		}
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
