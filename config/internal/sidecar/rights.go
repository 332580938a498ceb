package sidecar

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/volbridge/volbridge/charts"
	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Rights are the PolicyRules that the syncer needs on the host.
type Rights struct {
	Role, ClusterRole []*yamltree.Node
}

// Grant is the rules for one list in vCluster's values.
type Grant struct {
	Path  yamltree.Path
	Rules []*yamltree.Node
}

// Grants returns where in values the Role's rules belong, and then the ClusterRole's.
func (r Rights) Grants(values *yamltree.Node) []Grant {
	return []Grant{{rulesPath(values, "role"), r.Role}, {rulesPath(values, "clusterRole"), r.ClusterRole}}
}

// right is a row of the chart's rights.yaml, which describes the columns.
type right struct {
	setting, autoNeeds, scope string
	unless                    []*yamltree.Node
	ifCheap                   config.Mode
	isPeriod                  bool
	rule                      *yamltree.Node
}

func rightsTable() []right {
	var table []right
	for _, row := range yamltree.Literal(charts.Rights()).Elements() {
		table = append(table, right{
			setting:   row.Get("setting").Scalar(),
			autoNeeds: row.Get("autoNeeds").Scalar(),
			unless:    row.Get("unless").Elements(),
			scope:     row.Get("scope").Scalar(),
			ifCheap:   config.Mode(row.Get("ifCheap").Scalar()),
			isPeriod:  row.Get("isPeriod").IsTrue(),
			rule:      row.Get("rule"),
		})
	}
	return table
}

// mode says whether settings call for the right.
func (r right) mode(settings config.Settings) config.Mode {
	if slices.ContainsFunc(r.unless, func(other *yamltree.Node) bool { return SwitchAt(settings, other.Scalar()) == config.ModeOn }) {
		return config.ModeOff
	}
	if r.setting == "" {
		return config.ModeOn
	}
	mode := SwitchAt(settings, r.setting)
	if r.isPeriod {
		period, _ := time.ParseDuration(string(mode)) // It has been validated.
		return config.Mode(strconv.FormatBool(period > 0))
	}
	if mode == config.ModeAuto && r.autoNeeds != "" && SwitchAt(settings, r.autoNeeds) != config.ModeOn {
		return config.ModeOff
	}
	return mode
}

// RightsFor reads the chart's table as the chart does. clusterRole says whether there may be one.
func RightsFor(settings config.Settings, clusterRole config.Mode) (Rights, error) {
	var rights Rights
	needsClusterRole := clusterRole == config.ModeOn
	for _, r := range rightsTable() {
		mode := r.mode(settings)
		isOptional := r.ifCheap == config.ModeOn || r.ifCheap == config.ModeAuto && mode == config.ModeAuto
		switch {
		case mode == config.ModeOff:
		case r.scope == "namespace" || r.scope == "claims" && settings.Naming != config.NamingSame:
			rights.Role = append(rights.Role, r.rule)
		case clusterRole != config.ModeOff:
			if !slices.ContainsFunc(rights.ClusterRole, func(rule *yamltree.Node) bool { return SameRule(rule, r.rule) }) {
				rights.ClusterRole = append(rights.ClusterRole, r.rule)
			}
			needsClusterRole = needsClusterRole || !isOptional
		case mode == config.ModeOn && !isOptional:
			return Rights{}, fmt.Errorf("%s needs rights on %s in the whole cluster", r.setting, Resource(r.rule))
		}
	}
	if !needsClusterRole {
		rights.ClusterRole = nil
	}
	return rights, nil
}

// SwitchAt returns the switch at a dotted path from the table.
func SwitchAt(settings config.Settings, path string) config.Mode {
	value := reflect.ValueOf(settings)
	for key := range strings.SplitSeq(path, ".") {
		fields := reflect.VisibleFields(value.Type())
		value = value.FieldByIndex(fields[slices.IndexFunc(fields, func(f reflect.StructField) bool { return shape.JSONName(f) == key })].Index)
	}
	return config.Mode(fmt.Sprint(value))
}

// IsOurs reports whether a rule is one that some settings call for.
func IsOurs(rule *yamltree.Node) bool {
	return slices.ContainsFunc(rightsTable(), func(r right) bool { return SameRule(r.rule, rule) })
}
