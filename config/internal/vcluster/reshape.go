package vcluster

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

const (
	autoNodes     = "privateNodes.autoNodes"
	genericSync   = "experimental.genericSync"
	metricsServer = "integrations.metricsServer"
	imageShape    = "shape: image string"
	sharedImage   = "controlPlane.distro.k8s.image.tag"
)

// conversion changes the form of a value. It returns nil for a value that it cannot express.
type conversion struct {
	up, down func(value *yamltree.Node) *yamltree.Node
}

// conversionOf returns the conversion for the moves that change one value into one other.
func conversionOf(m move) (conversion, bool) {
	switch {
	case m.says("inverted"):
		return conversion{invert, invert}, true
	case m.says(imageShape):
		return conversion{splitImage, func(v *yamltree.Node) *yamltree.Node { return joinImage(v, m.to) }}, true
	case m.says("shape: true to Delete"):
		return between(map[string]string{"true": "Delete", "false": "Retain"}), true
	case m.says("shape: true stays, false to auto"):
		return between(map[string]string{"true": "true", "false": "auto"}), true
	case m.says("shape: trailing slash"):
		return conversion{onText(withoutSlash), onText(withSlash)}, true
	case m.says("shape: k=v"):
		return conversion{func(v *yamltree.Node) *yamltree.Node { return parsePairs(v.Text) }, joinPairs}, true
	case m.says("shape: seconds"):
		return conversion{secondsToDuration, durationToSeconds}, true
	case m.says("shape: grouped by provider"):
		return conversion{groupByProvider, ungroupProviders}, true
	case m.says("shape: one secret"):
		return conversion{func(v *yamltree.Node) *yamltree.Node { return yamltree.NewList(v) }, onlyItem}, true
	case m.says("shape: true to a rule"):
		return conversion{openShiftRule, func(*yamltree.Node) *yamltree.Node { return nil }}, true
	case m.from == "init.helm":
		return conversion{nestInsecure, same}, true
	case m.says("leave out the /data mount"):
		return conversion{withoutDataMount, same}, true
	}
	return conversion{same, same}, false
}

// reshapeUp applies m to p. A reason says why the value stays behind.
func (c carrier) reshapeUp(m move, p placement) (moved []placement, reason string) {
	value := p.Entry.Value
	switch {
	case m.from == isolationSwitch:
		if p.rank = derived; m.says("baseline") {
			value = yamltree.NewString("baseline")
		}
		return []placement{p.at(m.to, value)}, ""
	case m.says("also: ") && !value.IsTrue():
		return nil, ""
	case m.says("also: ") && m.to == metricsServer+".enabled":
		// Both halves are on by default once the switch is.
		off := yamltree.NewBool(false)
		return []placement{implied(m.to, value), implied(metricsServer+".nodes", off), implied(metricsServer+".pods", off)}, ""
	case m.says("also: "):
		return []placement{implied(m.to, value)}, ""
	case m.says("true to a rule") && !value.IsTrue():
		return nil, asksForNothing
	case strings.Contains(m.to, ".spec.") && value.IsEmpty():
		// The old charts left an empty value out. The new one copies spec as it is, and the API refuses some.
		return nil, asksForNothing
	case m.from == "proLicenseSecret":
		return splitSecretName(m, p), ""
	case m.to == genericSync:
		return parseGenericSync(p)
	case m.says("repository differs") && m.to != sharedImage:
		return nil, "from 0.25 one image holds all components, and it comes from another repository"
	case m.says("old key still accepted and wins"), m.from == "sync.nodes.enableScheduler" && value.IsTrue():
		p.rank = overriding
	case m.says("needs mappings") && value.IsTrue():
		p.caveat = "it needs sync.toHost.namespaces.mappings beside it"
	}
	convert, _ := conversionOf(m)
	return convertTo(m.to, m, p, convert.up)
}

// reshapeDown undoes m for p. A reason says why the value stays behind.
func (c carrier) reshapeDown(m move, p placement) (moved []placement, reason string) {
	value := p.Entry.Value
	hasMetrics := c.values.Get(metricsServer + ".enabled").IsTrue()
	switch {
	case m.to == metricsServer+".enabled" && m.flag == "" && value.IsTrue():
		return []placement{implied("proxy.metricsServer.nodes.enabled", value), implied("proxy.metricsServer.pods.enabled", value)}, ""
	case strings.HasPrefix(m.to, metricsServer) && !hasMetrics && value.IsTrue():
		return nil, "it had no effect, because " + metricsServer + ".enabled is not true"
	case m.isSecondary() || m.from == isolationSwitch:
		return nil, "before " + m.since.String() + ", " + m.from + " covers it"
	case m.since == NewLayout && value.Scalar() == "auto":
		return nil, "auto came with 0.20; left unset, the key has the old default"
	case m.flag != "":
		return formatFlags(m, p)
	case m.from == "proLicenseSecret":
		namespace := cmp.Or(c.values.Get("platform.apiKey.namespace"), c.values.Get("external.platform.apiKey.namespace"))
		return []placement{p.at(m.from, value.WithText(withSlash(namespace.Scalar())+value.Text))}, ""
	case m.to == genericSync:
		p.isFragment = true
		return []placement{p.at(m.from, yamltree.NewString(yamltree.Format(value)))}, ""
	case m.says("repository differs") && m.to != sharedImage:
		return nil, "before 0.25 each component has its own image, from another repository"
	case m.to == sharedImage:
		return []placement{
			p.at(m.from, value),
			implied("controlPlane.distro.k8s.controllerManager.image.tag", value),
			implied("controlPlane.distro.k8s.scheduler.image.tag", value),
		}, ""
	}
	convert, _ := conversionOf(m)
	if moved, reason = convertTo(m.from, m, p, convert.down); reason == "" {
		moved = append(moved, c.openGate(m)...)
	}
	return moved, reason
}

func convertTo(path string, m move, p placement, convert func(*yamltree.Node) *yamltree.Node) ([]placement, string) {
	value := convert(p.Entry.Value)
	if value == nil {
		return nil, cannotConvert
	}
	p.isInverted = p.isInverted != m.says("inverted")
	return []placement{p.at(path, value)}, ""
}

func same(value *yamltree.Node) *yamltree.Node { return value }

func invert(value *yamltree.Node) *yamltree.Node {
	if plain := yamltree.ParseScalar(value.Text); plain.Is(yamltree.Bool) {
		return yamltree.NewBool(!plain.IsTrue())
	}
	return nil
}

func between(newByOld map[string]string) conversion {
	convert := func(isUp bool) func(*yamltree.Node) *yamltree.Node {
		return func(value *yamltree.Node) *yamltree.Node {
			for from, to := range newByOld {
				if !isUp {
					from, to = to, from
				}
				if value.Text == from {
					return yamltree.ParseScalar(to)
				}
			}
			return nil
		}
	}
	return conversion{convert(true), convert(false)}
}

func onText(convert func(string) string) func(*yamltree.Node) *yamltree.Node {
	return func(value *yamltree.Node) *yamltree.Node {
		if !value.Is(yamltree.String) {
			return nil
		}
		return value.WithText(convert(value.Text))
	}
}

func withoutSlash(text string) string { return strings.TrimSuffix(text, "/") }

func withSlash(text string) string {
	if text == "" {
		return ""
	}
	return withoutSlash(text) + "/"
}

func secondsToDuration(value *yamltree.Node) *yamltree.Node {
	if !value.Is(yamltree.Int) {
		return nil
	}
	return yamltree.NewString(value.Text + "s")
}

func durationToSeconds(value *yamltree.Node) *yamltree.Node {
	duration, err := time.ParseDuration(value.Text)
	if err != nil || duration%time.Second != 0 {
		return nil
	}
	return yamltree.ParseScalar(strconv.FormatInt(int64(duration/time.Second), 10))
}

func onlyItem(value *yamltree.Node) *yamltree.Node {
	if len(value.Items) != 1 {
		return nil
	}
	return value.Items[0]
}

func openShiftRule(value *yamltree.Node) *yamltree.Node {
	if !value.IsTrue() {
		return nil
	}
	list := func(key, item string) yamltree.Entry {
		return yamltree.Entry{Key: key, Value: yamltree.NewList(yamltree.NewString(item))}
	}
	return yamltree.NewList(yamltree.NewMap(list("apiGroups", ""), list("resources", "endpoints/restricted"), list("verbs", "create")))
}

func nestInsecure(charts *yamltree.Node) *yamltree.Node {
	items, changed := slices.Clone(charts.Items), false
	for i, item := range items {
		old := yamltree.ParsePath("insecure")
		if entry, ok := item.Find(old); ok && item.Get("chart").Is(yamltree.Map) && item.Get("chart.insecure") == nil {
			items[i], changed = item.Without(old).WithEntry(yamltree.ParsePath("chart.insecure"), entry), true
		}
	}
	if !changed {
		return charts
	}
	return charts.WithItems(items)
}

// withoutDataMount drops the mount that the old list had to repeat, and that the new chart adds itself.
func withoutDataMount(mounts *yamltree.Node) *yamltree.Node {
	kept := slices.DeleteFunc(slices.Clone(mounts.Items), func(mount *yamltree.Node) bool {
		return mount.Get("mountPath").Scalar() == "/data" && mount.Get("name").Scalar() == "data" && len(mount.Entries) == 2
	})
	if len(kept) == len(mounts.Items) {
		return mounts
	}
	return mounts.WithItems(kept)
}

func splitSecretName(m move, p placement) []placement {
	namespace, name, hasNamespace := strings.Cut(p.Entry.Value.Text, "/")
	switch {
	case !hasNamespace && m.isSecondary():
		return nil
	case !hasNamespace:
		return []placement{p.at(m.to, p.Entry.Value)}
	case m.isSecondary():
		name = namespace
	}
	return []placement{p.at(m.to, yamltree.NewString(name))}
}

func parseGenericSync(p placement) ([]placement, string) {
	file, err := yamltree.ParseEmbedded(p.Entry.Value)
	if err != nil {
		return nil, "its text is not YAML: " + err.Message
	}
	config := yamltree.Merge(file.Documents...)
	if config.IsEmpty() {
		return nil, asksForNothing
	}
	if !config.Is(yamltree.Map) {
		return nil, cannotConvert
	}
	p.comments = file.Comments()
	return []placement{p.at(genericSync, config)}, ""
}
