package sidecar

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/charts"
	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Rights are the PolicyRules that the syncer needs on the host.
type Rights struct {
	Role, ClusterRole []*yamltree.Node
}

func rightsTable() []*yamltree.Node { return yamltree.Literal(charts.Rights()).Elements() }

// RightsFor reads the chart's table as the chart does. clusterRole says whether there may be one.
func RightsFor(settings config.Settings, clusterRole config.Mode) (Rights, error) {
	var rights Rights
	needed := clusterRole == config.ModeOn
	for _, row := range rightsTable() {
		setting, scope, rule := row.Get("setting").Scalar(), row.Get("scope").Scalar(), row.Get("rule")
		mode := config.ModeOn
		if setting != "" {
			mode = switchAt(settings, setting)
		}
		if needs := row.Get("autoNeeds"); needs != nil && mode == config.ModeAuto && switchAt(settings, needs.Text) != config.ModeOn {
			mode = config.ModeOff
		}
		ifCheap := row.Get("ifCheap").IsTrue() || mode == config.ModeAuto && row.Get("ifCheap").Scalar() == string(config.ModeAuto)
		switch {
		case mode == config.ModeOff, row.Get("unless") != nil && switchAt(settings, row.Get("unless").Text) == config.ModeOn:
		case scope == "namespace" || scope == "claims" && settings.Naming != config.NamingSame:
			rights.Role = append(rights.Role, rule)
		case clusterRole != config.ModeOff:
			rights.ClusterRole, needed = append(rights.ClusterRole, rule), needed || !ifCheap
		case mode == config.ModeOn && !ifCheap:
			return Rights{}, fmt.Errorf("%s needs rights on %s in the whole cluster", setting, Resource(rule))
		}
	}
	if !needed {
		rights.ClusterRole = nil
	}
	return rights, nil
}

// switchAt returns the switch at a dotted path from the table.
func switchAt(settings config.Settings, path string) config.Mode {
	value := reflect.ValueOf(settings)
	for key := range strings.SplitSeq(path, ".") {
		fields := reflect.VisibleFields(value.Type())
		value = value.FieldByIndex(fields[slices.IndexFunc(fields, func(f reflect.StructField) bool { return shape.JSONName(f) == key })].Index)
	}
	return config.Mode(fmt.Sprint(value))
}

// IsOurs reports whether a rule is one that some settings call for.
func IsOurs(rule *yamltree.Node) bool {
	return slices.ContainsFunc(rightsTable(), func(row *yamltree.Node) bool { return SameRule(row.Get("rule"), rule) })
}

// SameRule disregards the order of keys, which tools that rewrite YAML change.
func SameRule(a, b *yamltree.Node) bool {
	return len(a.Fields()) == len(b.Fields()) &&
		!slices.ContainsFunc(a.Fields(), func(e yamltree.Entry) bool { return !yamltree.Equal(e.Value, b.Get(e.Key)) })
}

// Resource returns what one of our rules is about.
func Resource(rule *yamltree.Node) string { return rule.Get("resources").Elements()[0].Text }

// grants reports whether rules allow every verb of one of our rules.
func grants(rules []*yamltree.Node, ours *yamltree.Node) bool {
	lists := func(list *yamltree.Node, want string) bool {
		return slices.ContainsFunc(list.Elements(), func(item *yamltree.Node) bool { return item.Scalar() == want || item.Scalar() == "*" })
	}
	return !slices.ContainsFunc(ours.Get("verbs").Elements(), func(verb *yamltree.Node) bool {
		return !slices.ContainsFunc(rules, func(rule *yamltree.Node) bool {
			return lists(rule.Get("apiGroups"), ours.Get("apiGroups").Elements()[0].Text) &&
				lists(rule.Get("resources"), Resource(ours)) && lists(rule.Get("verbs"), verb.Text)
		})
	})
}

// RulesPath returns the list that vCluster's chart adds to its "role" or "clusterRole". It ignores extraRules
// once overwriteRules has any.
func RulesPath(values *yamltree.Node, role string) yamltree.Path {
	if overwrite := "rbac." + role + ".overwriteRules"; !values.Get(overwrite).IsEmpty() {
		return yamltree.ParsePath(overwrite)
	}
	return yamltree.ParsePath("rbac." + role + ".extraRules")
}

// ClusterRoleMode returns whether vCluster's values allow a ClusterRole.
func ClusterRoleMode(values *yamltree.Node) config.Mode {
	if mode := config.Mode(values.Get("rbac.clusterRole.enabled").Scalar()); mode == config.ModeOn || mode == config.ModeOff {
		return mode
	}
	return config.ModeAuto
}
