package rules

import (
	"fmt"
	"slices"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// checker is what a rule reads and reports through.
type checker struct {
	vcluster.View
	problems []vcluster.Problem
}

// at returns the field at a dotted path. Its value is nil unless the release reads it.
func (m *checker) at(path string) field { return field{yamltree.ParsePath(path), m.Get(path)} }

// isOff reports whether a switch that is off by default is sure to be off.
func (m *checker) isOff(path string) bool { return m.Get(path) == nil || m.Get(path).Text == "false" }

func (m *checker) add(f field, needsAuthor bool, severity finding.Severity, name finding.Rule, message, remedy string) {
	if len(m.problems) > mostProblems {
		return
	}
	found := finding.At(m.rootOf(f.path), f.path, name, message, remedy)
	found.Severity = severity
	m.problems = append(m.problems, vcluster.Problem{Finding: found, At: f.path, NeedsAuthor: needsAuthor})
}

// rootOf prefers the user's values, which still have the nulls that deleted a default.
func (m *checker) rootOf(path yamltree.Path) *yamltree.Node {
	if _, isGiven := m.Given.Find(path); isGiven {
		return m.Given
	}
	return m.Values
}

// fail reports an error that taking the value out would mend.
func (m *checker) fail(name finding.Rule, f field, message, remedy string) {
	m.add(f, false, finding.Error, name, message, remedy)
}

func (m *checker) warn(name finding.Rule, f field, message, remedy string) {
	m.add(f, false, finding.Warning, name, message, remedy)
}

// refuse reports what only the author can settle.
func (m *checker) refuse(severity finding.Severity, name finding.Rule, f field, fault, remedy string) {
	// A key that the release does not read is reported as that.
	if m.ReadsPath(f.path) {
		m.add(f, true, severity, name, fmt.Sprintf("%s cannot run with these values: %s %s", m.Label, f.path, fault), remedy)
	}
}

// severityOfMissing allows for unread values, which may hold what is missing.
func (m *checker) severityOfMissing() finding.Severity {
	if m.HasOtherValues {
		return finding.Warning
	}
	return finding.Error
}

// conflict reports a value that cannot stand beside another.
func (m *checker) conflict(f field, fault, remedy string) {
	m.refuse(finding.Error, finding.Conflict, f, fault, remedy)
}

// missing reports a value that needs another, which unread values may hold.
func (m *checker) missing(f field, fault, remedy string) {
	m.refuse(m.severityOfMissing(), finding.MissingValue, f, fault, remedy)
}

// malformed reports a value whose parts do not go together.
func (m *checker) malformed(f field, fault, remedy string) {
	m.refuse(finding.Error, finding.WrongValue, f, fault, remedy)
}

// invalid reports a scalar of the wrong form, unless it is yet to be filled in.
func (m *checker) invalid(f field, remedy string) {
	if !vcluster.IsUnfilled(f.text()) && !f.value.Is(yamltree.Map) && !f.value.Is(yamltree.List) {
		m.malformed(f, "is "+finding.Quote(f.text()), remedy)
	}
}

// oneOf returns a check that a scalar is among the allowed.
func oneOf(allowed ...string) func(*checker, field) {
	return func(m *checker, f field) {
		if !slices.Contains(allowed, f.text()) {
			m.invalid(f, "use "+finding.Join(slices.DeleteFunc(slices.Clone(allowed), func(word string) bool { return word == "" }), "or"))
		}
	}
}

// needs returns a check that a map has each of keys.
func needs(keys ...string) func(*checker, field) {
	return func(m *checker, f field) {
		for _, key := range keys {
			if f.value.Is(yamltree.Map) && !f.has(key) {
				m.missing(f, "has no "+key, "add it")
			}
		}
	}
}

// whenEnabled limits a check to a section whose switch is on.
func whenEnabled(check func(*checker, field)) func(*checker, field) {
	return func(m *checker, f field) {
		if f.isOn("enabled") {
			check(m, f)
		}
	}
}

// unique reports each of fields that has the text of an earlier one.
func (m *checker) unique(fields []field) {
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
func (m *checker) onlyOneOn(f field, what string, switches ...string) {
	var first yamltree.Path
	for _, name := range switches {
		switch on := f.get(name); {
		case !on.value.IsTrue() || !m.ReadsPath(on.path):
		case first == nil:
			first = on.path
		default:
			m.conflict(on, "is on beside "+first.String(), "turn on only one "+what)
		}
	}
}
