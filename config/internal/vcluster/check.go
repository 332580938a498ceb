package vcluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Problem is a finding with the path that it is about.
type Problem struct {
	finding.Finding
	At yamltree.Path
	// NeedsAuthor is set where taking the value out would be a guess at what was meant.
	NeedsAuthor bool
}

// CheckKeys returns the keys and types in values that the chart does not take. Package rules checks what they mean.
func (c Chart) CheckKeys(values *yamltree.Node) []Problem {
	var problems []Problem
	carrier := c.carrier(values)
	for _, m := range c.misfits(values) {
		if m.severity == unset {
			continue
		}
		if m.Rule != finding.WrongRelease {
			problems = append(problems, c.explain(m))
			continue
		}
		for _, o := range carrier.carry(m.Misfit) {
			if countLeaves(o.Entry.Value) == 0 && countLeaves(m.Entry.Value) > 0 {
				continue
			}
			p := c.explainRelease(m, o)
			p.Severity = m.severity
			problems = append(problems, p)
		}
	}
	if c.HasOwnKeys() {
		return c.judgedBySchema(problems, values)
	}
	return problems
}

func (c Chart) explain(m misfit) Problem {
	f := c.Keys().Explain(m.Misfit, c.Label)
	f.Severity = m.severity
	if m.Rule == finding.UnknownKey && !m.IsOneOfMany && len(c.Keys().Suggest(m.Path, c.Release)) == 0 {
		f.Remedy = cmp.Or(c.remedyFromOtherLayout(m.Path), f.Remedy)
	}
	switch {
	case m.Rule == finding.UnknownKey && !c.hasSchema() && len(m.Path) == 2 && m.Path[0].Key == "sync" && m.Entry.Value.Get("enabled").IsTrue():
		f.Message += ", and its syncer refuses to start when told to sync something that it does not know"
	case m.Rule == finding.UnknownKey && !m.IsOneOfMany && len(m.Path) == 1 && slices.Contains(c.ParentKeys, m.Entry.Key):
		f.Remedy = "point the dependency's condition in Chart.yaml at a key outside vCluster's values: its schema refuses this one"
	case m.Rule != finding.UnknownKey && IsVariable(m.Entry.Value):
		f.Remedy = "make sure that the variable is filled in before Helm reads the file"
	case m.Rule != finding.UnknownKey && strings.Contains(m.Entry.Value.Text, "{{"):
		f.Remedy = "render the template first: Helm does not fill in {{ }} here"
	case m.Rule == finding.UnknownKey && c.IsNewer && !c.HasOwnKeys():
		f.Message = fmt.Sprintf("%s, the newest known release, has no key %s; %s may", Newest, m.Path, c.Label)
	case m.changedForm():
		f.Remedy = fmt.Sprintf("this form is that of %s; volbridge migrate converts it", releasesTaking(m.Key, m.Entry.Value))
	}
	return Problem{Finding: f, At: m.Path}
}

// remedyFromOtherLayout covers a key's old name in its new section, and a slip in a key of the other layout.
func (c Chart) remedyFromOtherLayout(path yamltree.Path) string {
	section, name := path.Parent().String(), path[len(path)-1].Key
	for _, m := range parsedMoves().byOldName[name] {
		if name != "enabled" && strings.HasPrefix(m.to, section+".") && c.Reads(m.to) {
			return shape.DidYouMean([]yamltree.Path{yamltree.ParsePath(m.to)})
		}
	}
	other := NewLayout - 1
	if !c.hasSchema() {
		other = Newest
	}
	if meant := Keys().Suggest(path, other); len(meant) == 1 && meant[0].Parent().String() == section {
		return fmt.Sprintf("it is close to %s, but only %s read that", meant[0], Keys().At(meant[0]).Releases())
	}
	return ""
}

// changedForm reports whether a value has the type that its key took in other releases.
func (m misfit) changedForm() bool {
	return m.Rule == finding.WrongType && releasesTaking(m.Key, m.Entry.Value) != 0 &&
		slices.ContainsFunc(parsedMoves().up.at[m.Path.String()], func(mv move) bool { return mv.from == mv.to })
}

func releasesTaking(key *shape.Key, value *yamltree.Node) shape.Releases {
	var releases shape.Releases
	for _, form := range key.Forms {
		if form.Type.Accepts(value.Kind) {
			releases |= form.Releases
		}
	}
	return releases
}

// explainRelease words the outcome for one leaf of a key that belongs to other releases.
func (c Chart) explainRelease(m misfit, o outcome) Problem {
	readers := Keys().At(o.Path).Releases()
	if readers == 0 && Keys().At(o.Path.Parent()).In(m.Key.Releases().Newest()).Type == shape.Object {
		unknown := shape.Misfit{Rule: finding.UnknownKey, Path: o.Path, Entry: o.Entry, Release: m.Key.Releases().Newest()}
		f := Keys().Explain(unknown, "")
		f.Message = fmt.Sprintf("no release has the key %s, and %s is read only by %s", o.Path, m.Path, m.Key.Releases())
		return Problem{Finding: f, At: o.Path}
	}
	readers = cmp.Or(readers, m.Key.Releases())
	message := fmt.Sprintf("%s does not read %s: %s", c.Label, o.Path, c.history(m, readers))
	if c.IsGuess {
		message = fmt.Sprintf("no single release accepts all of this file: %s is read by %s, and the rest fits %s", o.Path, readers, c.Label)
	}
	return Problem{Finding: finding.New(o.Entry.Pos, o.Path, finding.WrongRelease, message, o.remedy()), At: o.Path}
}

func (c Chart) history(m misfit, readers shape.Releases) string {
	switch section := m.Key.Releases(); {
	case section.Oldest() == NewLayout && !c.hasSchema():
		return fmt.Sprintf("this layout came with %s, and the key is read by %s", NewLayout, readers)
	case section.Newest() == NewLayout-1 && c.hasSchema():
		return fmt.Sprintf("this layout went with %s, and the key is read by %s", NewLayout, readers)
	}
	return "the key is read by " + readers.String()
}

func (o outcome) remedy() string {
	var targets []string
	for _, p := range o.placements {
		target := p.Path.String()
		if p.flag != "" {
			target = fmt.Sprintf("the flag %s in %s", p.flag, p.Path)
		} else if p.isInverted {
			target += ", which means the opposite"
		}
		if (p.rank != derived || !o.hasOwnPlacement()) && !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	if len(targets) > 0 {
		return "this release reads " + finding.Join(targets[:min(len(targets), 4)], "and")
	}
	return "remove it: " + o.reason()
}
