package vcluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// refusal is something that the chart's templates, vCluster's start-up or the API server refuse
// although each key and type is right.
type refusal struct {
	// since and until are inclusive. A zero until is every later release.
	since, until shape.Release
	// at says which values check is called for; see field.find.
	at    string
	check func(*meaning, field)
}

// refusalsBySection holds the rules by the top-level key that they are about.
var refusalsBySection = sync.OnceValue(func() map[string][]refusal {
	bySection := map[string][]refusal{}
	for _, r := range slices.Concat(controlPlaneRefusals(), syncRefusals(), mappingRefusals(), privateNodeRefusals(), policyRefusals(), quantityRefusals()) {
		section, _, _ := strings.Cut(r.at, ".")
		bySection[section] = append(bySection[section], r)
	}
	return bySection
})

// mostRefusals bounds the work: placing a finding takes a search, and lint shows no more than this for a file.
const mostRefusals = 1000

// checkRefusals returns problems that only the author can settle.
func (c Chart) checkRefusals(values *yamltree.Node) []Problem {
	m := &meaning{Chart: c, values: values}
	root := field{value: values}
	for _, section := range values.Fields() {
		for _, r := range refusalsBySection()[section.Key] {
			if c.Release < r.since || c.Release > cmp.Or(r.until, Newest) {
				continue
			}
			for _, f := range root.find(r.at) {
				r.check(m, f)
			}
		}
	}
	for _, u := range c.Keys().FindUnmet(values, c.Release) {
		entry, _ := values.Find(u.Path)
		if f := (field{u.Path, entry.Value}); u.Missing != "" {
			m.missing(f, "has no "+u.Missing, "add it: the chart's schema requires it")
		} else {
			m.invalid(f, "use text that matches "+u.Pattern)
		}
	}
	return m.problems
}

func (m *meaning) refuse(severity finding.Severity, rule finding.Rule, f field, fault, remedy string) {
	// A key that the release does not read is reported as that.
	if len(m.problems) > mostRefusals || !m.readsPath(f.path) {
		return
	}
	found := finding.At(m.values, f.path, rule, fmt.Sprintf("%s cannot run with these values: %s %s", m.Label, f.path, fault), remedy)
	found.Severity = severity
	m.problems = append(m.problems, Problem{Finding: found, At: f.path, NeedsAuthor: true})
}

// conflict reports a value that cannot stand beside another.
func (m *meaning) conflict(f field, fault, remedy string) {
	m.refuse(finding.Error, finding.Conflict, f, fault, remedy)
}

// missing reports a value that needs another, which unread values may hold.
func (m *meaning) missing(f field, fault, remedy string) {
	m.refuse(m.severityOfMissing(), finding.MissingValue, f, fault, remedy)
}

// malformed reports a value whose parts do not go together.
func (m *meaning) malformed(f field, fault, remedy string) {
	m.refuse(finding.Error, finding.WrongValue, f, fault, remedy)
}

// invalid reports a scalar of the wrong form, unless it is yet to be filled in.
func (m *meaning) invalid(f field, remedy string) {
	if !IsUnfilled(f.text()) && !f.value.Is(yamltree.Map) && !f.value.Is(yamltree.List) {
		m.malformed(f, "is "+finding.Quote(f.text()), remedy)
	}
}

// oneOf returns a check that a scalar is among the allowed.
func oneOf(allowed ...string) func(*meaning, field) {
	return func(m *meaning, f field) {
		if !slices.Contains(allowed, f.text()) {
			m.invalid(f, "use "+finding.Join(slices.DeleteFunc(slices.Clone(allowed), func(word string) bool { return word == "" }), "or"))
		}
	}
}

// needs returns a check that a map has each of keys.
func needs(keys ...string) func(*meaning, field) {
	return func(m *meaning, f field) {
		for _, key := range keys {
			if f.value.Is(yamltree.Map) && !f.has(key) {
				m.missing(f, "has no "+key, "add it")
			}
		}
	}
}

// whenEnabled limits a check to a section whose switch is on.
func whenEnabled(check func(*meaning, field)) func(*meaning, field) {
	return func(m *meaning, f field) {
		if f.isOn("enabled") {
			check(m, f)
		}
	}
}

// unique reports each of fields that has the text of an earlier one.
func (m *meaning) unique(fields []field) {
	first := map[string]yamltree.Path{}
	for _, f := range fields {
		if earlier, isTaken := first[f.text()]; isTaken {
			m.conflict(f, "is the same as "+earlier.String(), "change one of the two, or join them")
		} else {
			first[f.text()] = f.path
		}
	}
}

// onlyOneOn reports each of the switches below f that is on after the first.
func (m *meaning) onlyOneOn(f field, what string, switches ...string) {
	var first yamltree.Path
	for _, name := range switches {
		switch on := f.get(name); {
		case !on.value.IsTrue() || !m.readsPath(on.path):
		case first == nil:
			first = on.path
		default:
			m.conflict(on, "is on beside "+first.String(), "turn on only one "+what)
		}
	}
}
