package vcluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// carrier takes values through the moves between their release and the chart's. Lint's advice and
// migrate's edits both come from it, so they agree.
type carrier struct {
	target shape.Release
	distro Distro
	// values is the whole file, for the moves that depend on another key.
	values *yamltree.Node
}

func (c Chart) carrier(values *yamltree.Node) carrier {
	return carrier{target: c.Release, distro: cmp.Or(c.Distro, DistroOfValues(values), K3s), values: values}
}

// carry returns an outcome for each leaf of a key that belongs to other releases.
func (c carrier) carry(m shape.Misfit) []outcome {
	r := route{isUp: true, ahead: shape.Span(0, c.target)}
	if cmp.Or(releasesTaking(m.Key, m.Entry.Value), m.Key.Releases()).Oldest() > c.target {
		r = route{ahead: ^r.ahead}
	}
	return c.split(yamltree.Located{Path: m.Path, Entry: m.Entry}, r)
}

func (c carrier) split(at yamltree.Located, r route) []outcome {
	value := at.Entry.Value
	if at.Path.String() == extraArgs && r.isUp && len(value.Elements()) > 0 {
		return c.carryFlags(at, r)
	}
	if r.opens(at) {
		var outcomes []outcome
		for _, e := range value.Entries {
			outcomes = append(outcomes, c.split(yamltree.Located{Path: at.Path.Key(e.Key), Entry: e}, r)...)
		}
		return outcomes
	}
	o := outcome{Located: at}
	p := placement{Located: at}
	if value.Is(yamltree.Bool) && Keys().At(at.Path).Child("enabled") != nil {
		p.Path = at.Path.Key("enabled")
	}
	if p, reason := c.passGate(p, r); reason != "" {
		o.leave(p, reason)
	} else {
		c.follow(&o, p, r)
	}
	return []outcome{o}
}

// follow moves p until the target release reads it.
func (c carrier) follow(o *outcome, p placement, r route) {
	value, path := p.Entry.Value, p.Path.String()
	moves := r.next(path)
	isRead := c.isRead(p.Path)
	switch {
	case isRead && c.takes(p):
		o.placements = append(o.placements, p)
	case r.opens(p.Located):
		for _, e := range value.Entries {
			child := p.child(e)
			child.comments, p.comments = p.comments, nil
			c.follow(o, child, r)
		}
	case len(moves) > 0 && r.isUp:
		c.moveUp(o, p, moves, r.past(moves[0].since))
	case len(moves) > 0:
		c.moveDown(o, p, moves, r.past(moves[0].since))
	case isRead:
		// The key is right and its value is not, which the check of the result reports.
		o.placements = append(o.placements, p)
	default:
		c.followParent(o, p, r)
	}
}

// takes reports whether the target's key takes p's value. A variable may become any scalar.
func (c carrier) takes(p placement) bool {
	key := Keys().At(p.Path)
	return len(key.CheckAt(p.Path, p.Entry.Value, c.target)) == 0 || IsVariable(p.Entry.Value) && key.In(c.target).Type&(shape.List|shape.Object|shape.Map) == 0
}

// followParent handles a key with no move of its own.
func (c carrier) followParent(o *outcome, p placement, r route) {
	parent := p.Path.Parent()
	moves := r.next(parent.String())
	if !r.isUp && len(moves) > 0 && (moves[0].says(imageShape) || moves[0].to == genericSync) {
		whole := p.at(parent.String(), yamltree.NewMap(yamltree.Entry{Key: p.Path[len(parent)].Key, Value: p.Entry.Value}))
		c.moveDown(o, whole, moves, r.past(moves[0].since))
		return
	}
	reason := noEquivalent
	if path := p.Path.String(); c.target < NewLayout && (strings.HasPrefix(path, "controlPlane.distro.") && strings.HasSuffix(path, ".enabled") ||
		path == "controlPlane.backingStore.etcd.deploy.enabled" || path == "controlPlane.backingStore.database") {
		reason = "before 0.20, the choice of chart sets the distro and its data store"
	}
	o.leave(p, reason)
}

// isRead reports whether the target release reads path.
func (c carrier) isRead(path yamltree.Path) bool { return isRead(Keys(), c.target, path) }

func isRead(key *shape.Key, r shape.Release, path yamltree.Path) bool {
	for i := range path {
		form, child := key.In(r), key.At(path[i:i+1])
		switch {
		case child.Releases().Has(r):
			key = child
		case form.Type&shape.Map != 0 && key.Child(shape.AnyKey).Releases().Has(r):
			key = key.Child(shape.AnyKey)
		default:
			return form.Type&(shape.Any|shape.Map) != 0
		}
	}
	return r >= NewLayout || path.String() != telemetrySwitch
}

func (c carrier) moveUp(o *outcome, p placement, moves []move, r route) {
	before := len(o.placements) + len(o.leftovers)
	for _, m := range moves {
		switch {
		case !m.holdsFor(c.distro):
		case m.to == "" || m.says("had no effect"):
			o.leave(p, removalReason(m))
		default:
			moved, reason := c.reshapeUp(m, p)
			c.followAll(o, p, moved, reason, r)
		}
	}
	if before == len(o.placements)+len(o.leftovers) {
		o.leave(p, fmt.Sprintf("the %s distro did not read it", c.distro))
	}
}

// moveDown takes the best of the keys that were merged into p's, among those that lead anywhere.
func (c carrier) moveDown(o *outcome, p placement, moves []move, r route) {
	slices.SortStableFunc(moves, func(a, b move) int { return cmp.Compare(c.detour(a), c.detour(b)) })
	reason := ""
	for _, m := range moves {
		if !m.holdsFor(c.distro) {
			continue
		}
		var attempt outcome
		moved, why := c.reshapeDown(m, p)
		c.followAll(&attempt, p, moved, why, r)
		if len(attempt.placements) > 0 {
			o.placements, o.leftovers = append(o.placements, attempt.placements...), append(o.leftovers, attempt.leftovers...)
			return
		}
		reason = cmp.Or(reason, attempt.reason())
	}
	o.leave(p, cmp.Or(reason, noEquivalent))
}

// detour is higher for the old keys that stand less directly for a new one.
func (c carrier) detour(m move) int {
	// The k8s charts keep the pod's settings under syncer, and the others at the top.
	isOtherCharts := strings.HasPrefix(m.from, "syncer.") != (c.distro == K8s || c.distro == EKS) && !strings.HasPrefix(m.from, "vcluster.")
	drawbacks := []bool{
		m.isSecondary() || m.from == isolationSwitch,
		m.flag != "",
		m.says("no effect") || m.says("alias") || m.says("merge"),
		m.says("shape") || m.says("inverted") || m.says("leave out"),
		strings.HasPrefix(m.from, "external.") || strings.HasPrefix(m.from, "vcluster."),
		isOtherCharts,
	}
	total := 0
	for i, applies := range drawbacks {
		if applies {
			// Each outweighs all of those after it.
			total += 1 << (len(drawbacks) - i)
		}
	}
	return total
}

func (c carrier) followAll(o *outcome, p placement, moved []placement, reason string, r route) {
	if reason != "" {
		o.leave(p, reason)
	}
	for _, next := range moved {
		c.follow(o, next, r)
	}
}

func removalReason(m move) string {
	switch {
	case m.says("without a row") || m.note == "removed":
		return "it was removed in " + m.since.String()
	case m.says("chart refuses"):
		return "vCluster's snapshot sync ends with " + lastWithAllStorage.String() + ", and later charts refuse the key even when false; volbridge inject keeps snapshots working"
	case m.says("had no effect"):
		return "it never had an effect"
	default:
		return fmt.Sprintf("it was removed in %s (%s)", m.since, strings.TrimPrefix(m.note, "manual: "))
	}
}
