package vcluster

import (
	"strconv"
	"strings"

	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Before 0.20, much was set through the syncer's flags.
const (
	extraArgs = "syncer.extraArgs"
	syncFlag  = "--sync"
)

// carryFlags returns an outcome for each flag in syncer.extraArgs.
func (c carrier) carryFlags(args yamltree.Located, r route) []outcome {
	var outcomes []outcome
	items := args.Entry.Value.Items
	for i := 0; i < len(items); i++ {
		item := items[i]
		o := outcome{Located: yamltree.Located{Path: args.Path.Item(i), Entry: yamltree.Entry{Pos: item.Pos, Value: item}}}
		name, text, hasValue := strings.Cut(item.Text, "=")
		if !hasValue && i+1 < len(items) && items[i+1].Text != "" && !strings.HasPrefix(items[i+1].Text, "-") {
			i++
			text, hasValue = items[i].Text, true
			o.Entry.Value = yamltree.NewString(name + "=" + text)
		}
		if !hasValue {
			text = "true"
		}
		// These flags come last on the command line, and so beat the chart's own.
		p := placement{Located: o.Located, rank: overriding}
		if name == syncFlag {
			c.carrySyncers(&o, p, text, r)
		} else {
			c.carryFlag(&o, p, parsedMoves().byFlag[name], text, r.past(NewLayout))
		}
		outcomes = append(outcomes, o)
	}
	return outcomes
}

func (c carrier) carrySyncers(o *outcome, p placement, list string, r route) {
	for name := range strings.SplitSeq(list, ",") {
		name, isOff := strings.CutPrefix(name, "-")
		c.follow(o, p.at("sync."+name+".enabled", yamltree.NewBool(!isOff)), r)
	}
}

func (c carrier) carryFlag(o *outcome, p placement, moves []move, text string, r route) {
	if len(moves) == 0 {
		o.leave(p, "from 0.20 the syncer takes no flags, and no key replaces this one")
	}
	for _, m := range moves {
		value := parseFlagValue(text, Keys().At(yamltree.ParsePath(m.to)).In(NewLayout).Type)
		if value != nil && m.says("inverted") {
			value, p.isInverted = invert(value), true
		}
		if value == nil {
			o.leave(p, cannotConvert)
			return
		}
		moved := []placement{p.at(m.to, value)}
		section, _ := splitLast(m.to)
		if m.says("sets enabled beside it") {
			moved = append(moved, implied(section+".enabled", yamltree.NewBool(!m.says("to false"))))
		}
		if m.says("turns node sync on") {
			moved = append(moved, implied("sync.fromHost.nodes.enabled", yamltree.NewBool(true)))
		}
		c.followAll(o, p, moved, "", r)
	}
}

func parseFlagValue(text string, want shape.Type) *yamltree.Node {
	switch want {
	case shape.Bool:
		if on, err := strconv.ParseBool(text); err == nil {
			return yamltree.NewBool(on)
		}
	case shape.Int:
		if number := yamltree.ParseScalar(text); number.Is(yamltree.Int) {
			return number
		}
	case shape.List:
		var items []*yamltree.Node
		for item := range strings.SplitSeq(text, ",") {
			items = append(items, yamltree.NewString(item))
		}
		return yamltree.NewList(items...)
	case shape.Map:
		return parsePairs(text)
	default:
		return yamltree.NewString(text)
	}
	return nil
}

func formatFlags(m move, p placement) ([]placement, string) {
	value := p.Entry.Value
	if m.says("inverted") {
		value = invert(value)
	} else if value.Is(yamltree.Map) {
		value = joinPairs(value)
	}
	values := value.Elements()
	if !value.Is(yamltree.List) {
		values = []*yamltree.Node{value}
	}
	var flags []*yamltree.Node
	for _, v := range values {
		if v.Scalar() == "" {
			return nil, cannotConvert
		}
		flag := yamltree.NewString(m.flag + "=" + v.Text)
		if value.Is(yamltree.List) {
			flag.Pos = v.Pos
		} else {
			flag.Pos = p.Entry.Pos
		}
		flags = append(flags, flag)
	}
	if len(flags) == 0 {
		return nil, asksForNothing
	}
	p.flag, p.Entry.Pos = m.flag, yamltree.Pos{}
	return []placement{p.at(extraArgs, yamltree.NewList(flags...))}, ""
}
