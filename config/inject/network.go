package inject

import (
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

const (
	// openPort is one that vCluster's network policy lets its control plane reach on any pod, in every release.
	openPort = "8443"
	// From this release the policy also limits who may reach the control plane.
	firstWithIngressPolicy shape.Release = 31
)

func (d *draft) hasNetworkPolicy() bool {
	values := d.merged()
	return values.Get("policies.networkPolicy.enabled").IsTrue() ||
		values.Get("isolation.enabled").IsTrue() && values.Get("isolation.networkPolicy.enabled").Scalar() != "false"
}

// letIn adds a rule for traffic to the control plane's pod, if a network policy limits that.
func (d *draft) letIn(effect, rule string) {
	if !d.hasNetworkPolicy() || d.chart.Release < firstWithIngressPolicy {
		return
	}
	path := yamltree.ParsePath("policies.networkPolicy.controlPlane.ingress")
	d.editList(path, func(rules []*yamltree.Node) []*yamltree.Node {
		if hasRule(rules, yamltree.Literal(rule)) {
			return rules
		}
		d.note("a rule is added to %s, so that %s", path, effect)
		return append(rules, yamltree.Literal(rule))
	})
}

// openWayForChart lets our chart's pod and vCluster's reach each other. It returns the chart's values with their part in that.
func (d *draft) openWayForChart(values *yamltree.Node) *yamltree.Node {
	if !d.hasNetworkPolicy() {
		if d.chart.HasOtherValues {
			d.note("if values from elsewhere turn vCluster's network policy on, it blocks volbridge's webhook: give the chart vcluster.webhookPort: %s", openPort)
		}
		return values
	}
	d.letIn("volbridge's pod may reach the API server", "from: [{podSelector: {matchLabels: {app.kubernetes.io/name: volbridge}}}]\n"+
		"ports: [{port: "+d.apiPort()+", protocol: TCP}]")
	d.note("vCluster's network policy would block volbridge's webhook on its usual port, so the chart's command moves it to %s", openPort)
	return values.With(yamltree.ParsePath("vcluster.webhookPort"), yamltree.Literal("port: "+openPort).Get("port"))
}
