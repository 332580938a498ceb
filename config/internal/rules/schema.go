package rules

import (
	"fmt"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// schemaRules find what goes wrong once Helm has put the values on top of the chart's defaults.
func schemaRules() []rule {
	return []rule{
		{since: vcluster.NewLayout, check: (*checker).requiredKeys},
		{check: func(m *checker, _ field) { m.nulls(nil, m.Given) }},
	}
}

func (m *checker) requiredKeys(root field) {
	if m.HasOwnKeys() {
		return
	}
	for _, u := range m.Keys().FindUnmet(root.value, m.Release) {
		m.missing(field{path: u.Path}, "has no "+u.Missing, "add it: the chart's schema requires it")
	}
}

func (m *checker) nulls(path yamltree.Path, value *yamltree.Node) {
	if value.Is(yamltree.Null) && len(path) > 0 && len(m.problems) <= mostProblems && m.ReadsPath(path) {
		m.null(field{path: path})
	}
	for i, item := range value.Elements() {
		m.nulls(path.Item(i), item)
	}
	for _, e := range value.Fields() {
		m.nulls(path.Key(e.Key), e.Value)
	}
}

// null checks a key with no value, as a section is once its keys are commented out.
func (m *checker) null(f field) {
	const remedy = "remove the key, or give it a value"
	deleted, _ := m.Defaults(m.Given).Find(f.path)
	takes := m.Keys().At(f.path).In(m.Release).Type
	// In a free-form map, null is Helm's way to take a default out.
	isFreeForm := takes == 0 || takes&(shape.Any|shape.Map) != 0 || m.Keys().At(f.path.Parent()).In(m.Release).Type&shape.Map != 0
	isZero := deleted.Value.IsEmpty() || deleted.Value.Text == "false" || deleted.Value.Text == "0"
	switch {
	case deleted.Value.Is(yamltree.Null):
		if m.Release < vcluster.NewLayout && f.path.Parent().String() == "sync" {
			m.fail(finding.NullValue, f, fmt.Sprintf("%s is null, and the templates of %s read the switch of each key in sync", f.path, m.Label), remedy)
		}
		if m.Release >= vcluster.NewLayout && !m.HasOwnKeys() && takes != 0 && takes&shape.Any == 0 {
			m.fail(finding.NullValue, f, fmt.Sprintf("%s is null, which the schema of %s refuses where the chart has no default", f.path, m.Label), remedy)
		}
	case m.FailsWithout(f.path):
		m.refuse(finding.Error, finding.NullValue, f, "is null, which deletes the defaults that the chart's templates read", remedy)
	case !isZero && !isFreeForm:
		m.warn(finding.NullValue, f, f.path.String()+" is null, which deletes the chart's default and does not stand for it", remedy)
	}
}
