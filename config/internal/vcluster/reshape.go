package vcluster

import (
	"cmp"
	"strings"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

const (
	autoNodes     = "privateNodes.autoNodes"
	genericSync   = "experimental.genericSync"
	metricsServer = "integrations.metricsServer"
	imageShape    = "shape: image string"
	sharedImage   = "controlPlane.distro.k8s.image.tag"
)

// reshapeUp applies m to p. A reason says why the value stays behind.
func (c carrier) reshapeUp(m move, p placement) (moved []placement, reason string) {
	value := p.Entry.Value
	switch {
	case m.from == isolationSwitch:
		if p.rank = derived; m.says("baseline") {
			value = yamltree.NewString("baseline")
		}
		return []placement{p.at(m.to, value)}, ""
	case m.says("also: ") && !MayBeTrue(value):
		return nil, ""
	case m.says("also: ") && m.to == metricsServer+".enabled":
		// Both halves are on by default once the switch is.
		off := yamltree.NewBool(false)
		if IsVariable(value) {
			value = yamltree.NewBool(true)
		}
		return []placement{implied(m.to, value), implied(metricsServer+".nodes", off), implied(metricsServer+".pods", off)}, ""
	case m.says("also: "):
		return []placement{implied(m.to, value)}, ""
	case m.says("true to a rule") && !MayBeTrue(value):
		return nil, asksForNothing
	case strings.Contains(m.to, ".spec.") && value.IsEmpty():
		// The old charts left an empty value out. The new one copies spec as it is, and the API refuses some.
		return nil, asksForNothing
	case m.from == "proLicenseSecret" && IsVariable(value):
		return nil, cannotConvert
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
	hasMetrics := MayBeTrue(c.values.Get(metricsServer + ".enabled"))
	switch {
	case m.to == metricsServer+".enabled" && m.flag == "" && MayBeTrue(value):
		return []placement{implied("proxy.metricsServer.nodes.enabled", value), implied("proxy.metricsServer.pods.enabled", value)}, ""
	case strings.HasPrefix(m.to, metricsServer) && !hasMetrics && MayBeTrue(value):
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
	if IsVariable(p.Entry.Value) {
		return nil, cannotConvert
	} else if err != nil {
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
