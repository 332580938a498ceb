package vcluster

import (
	"strings"

	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

const isolationSwitch = "isolation.enabled"

// gate is a section that did nothing unless its switch was on, until a release dropped the switch.
// Moving its keys past that release would turn on what was off.
type gate struct {
	section string
	dropped shape.Release
}

func gateOf(path string) (gate, bool) {
	for _, g := range []gate{
		{"isolation", NewLayout}, {"experimental.sleepMode", 32}, {"sleepMode", 32}, {"external.platform.autoSnapshot", 32},
	} {
		if strings.HasPrefix(path, g.section+".") {
			return g, true
		}
	}
	return gate{}, false
}

func (g gate) switchPath() string { return g.section + ".enabled" }

// passGate returns p as it must go on, or why it stays behind.
func (c carrier) passGate(p placement, r route) (placement, string) {
	g, ok := gateOf(p.Path.String())
	if !ok || !r.isUp || !r.ahead.Has(g.dropped) {
		return p, ""
	}
	on, value := c.values.Get(g.switchPath()), p.Entry.Value
	isInnerSwitch := len(p.Path) == 3 && p.Path[2].Key == "enabled"
	switch {
	case on.IsTrue():
	case !IsVariable(on):
		return p, "it had no effect, because " + g.switchPath() + " is not true"
	case g.switchPath() != isolationSwitch || isInnerSwitch && IsVariable(value):
		return p, losesVariable
	case isInnerSwitch && value.IsTrue():
		p.Entry.Value = on.Detached()
	}
	return p, ""
}

// openGate returns the switches that a key needs once m has moved it down.
func (c carrier) openGate(m move) []placement {
	g, ok := gateOf(m.from)
	if !ok || m.since != g.dropped {
		return nil
	}
	open := implied(g.switchPath(), yamltree.NewBool(true))
	if g.switchPath() != isolationSwitch {
		return []placement{open}
	}
	isOn := func(policy string) bool { return MayBeTrue(c.values.Get("policies." + policy + ".enabled")) }
	// By default, each of these two follows the other.
	hasLimits := isOn("resourceQuota") || isOn("limitRange")
	if !hasLimits && !isOn("networkPolicy") && c.values.Get("policies.podSecurityStandard").IsEmpty() {
		return nil
	}
	limits := yamltree.NewBool(hasLimits)
	for _, policy := range []string{"resourceQuota", "limitRange"} {
		if on := c.values.Get("policies." + policy + ".enabled"); IsVariable(on) {
			limits = on.Detached()
		}
	}
	// The one switch turns on every policy, so those that were off must say so.
	return []placement{
		open,
		implied("isolation.networkPolicy.enabled", yamltree.NewBool(false)),
		implied("isolation.resourceQuota.enabled", limits),
		implied("isolation.limitRange.enabled", limits),
		implied("isolation.podSecurityStandard", yamltree.NewString("privileged")),
	}
}
