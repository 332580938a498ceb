package inject

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/volbridge/volbridge/config/internal/sidecar"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/wrapper"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// defaultImage is the name that `make image` gives.
const defaultImage = "localhost/volbridge:dev"

// vCluster's chart runs its volumes through tpl, but not its sidecars. The Secret appears only after the pod has
// started, so it must be optional.
const volume = `
name: ` + sidecar.VolumeName + `
secret:
  secretName: vc-NAME
  optional: true
`

// The container has no probe: its pod's readiness gates the tenant's API. The server is named because
// exportKubeConfig.server changes the one in the Secret. The brackets are for IPv6, and do no harm to IPv4.
// The image's user is not root, and runAsNonRoot is left out: with a pod's runAsUser of 0, it would stop the pod.
// --sidecar is given as a variable, which an older image ignores. It would refuse the flag.
const container = `
name: ` + vcluster.SidecarName + `
image: ` + defaultImage + `
args:
  - run
  - --leader-elect
env:
  - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
  - {name: VOLBRIDGE_NAME, valueFrom: {fieldRef: {fieldPath: "metadata.labels['release']"}}}
  - {name: VOLBRIDGE_HOST_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
  - {name: VOLBRIDGE_SIDECAR, value: "true"}
  - {name: VOLBRIDGE_VIRTUAL_KUBECONFIG, value: /var/run/volbridge/config}
volumeMounts:
  - {name: ` + sidecar.VolumeName + `, mountPath: /var/run/volbridge, readOnly: true}
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}
  seccompProfile: {type: RuntimeDefault}
resources:
  requests: {cpu: 10m, memory: 64Mi}
  limits: {memory: 512Mi}
`

// vCluster has no server on these by default. The chart's PodMonitor finds the one for metrics by its name.
const (
	admissionPort = 9443
	metricsPort   = 9464
)

var metricsFlag = regexp.MustCompile(`^--metrics-addr=.*:(\d+)$`)

// addSidecar keeps what the user has changed in a container that is there already, and adds only what it lacks.
func (d *draft) addSidecar(present vcluster.Injected, settings string) {
	c := completed(present.Container, yamltree.Literal(container))
	if d.Image != "" {
		c = c.With(yamltree.ParsePath("image"), c.Get("image").WithText(d.Image))
	} else if present.Container == nil {
		d.note("the image is %s, which no registry holds, and vCluster's API is down while its pod cannot pull an image: name yours with --image", defaultImage)
	}
	c = completed(c, yamltree.Literal(`args: ["--admission-addr=[$(POD_IP)]:`+d.freePort(admissionPort)+`"]`))
	c = d.fitToPod(c, present.Container == nil)
	if d.Metrics {
		c = d.withMetrics(c)
	}
	port := d.apiPort()
	c = withVariable(c, "VOLBRIDGE_VIRTUAL_SERVER", "https://localhost:"+port)
	if present.Container == nil || len(d.SettingsFiles) > 0 {
		c = withVariable(c, vcluster.SettingsVariable, vcluster.Escape(settings))
	}

	d.editList(yamltree.ParsePath(vcluster.Sidecars), func(items []*yamltree.Node) []*yamltree.Node { return withNamed(items, c) })
	d.editList(yamltree.ParsePath(sidecar.Volumes), func(items []*yamltree.Node) []*yamltree.Node {
		ours := yamltree.Literal(volume).With(yamltree.ParsePath("secret.secretName"), yamltree.NewString("vc-"+d.releaseName))
		if sidecar.WrongSecret(d.merged(), d.chart) != "" && d.releaseName != "" {
			return withNamed(items, ours)
		}
		return completed(yamltree.NewList(items...), yamltree.NewList(ours)).Items
	})
	if d.releaseName == wrapper.EscapedReleaseName && d.chart.IsInOuterChart {
		d.note("this is a template of another chart, and does not tell the vCluster's name, so %s is escaped for that chart: "+
			"check that it renders as vc-%[1]s, or write the name in its place", wrapper.HelmReleaseName)
	}
	if present.HasChart {
		d.remove(vcluster.ChartMark(d.chart.Release))
		d.note("the sidecar takes the place of volbridge's chart: uninstall that once this is applied")
	}
}

func (d *draft) apiPort() string {
	return cmp.Or(d.merged().Get("controlPlane.proxy.port").Scalar(), "8443")
}

// freePort steps aside for vCluster's API.
func (d *draft) freePort(port int) string {
	if strconv.Itoa(port) == d.apiPort() {
		port++
	}
	return strconv.Itoa(port)
}

// fitToPod makes the container start wherever vCluster's own does.
func (d *draft) fitToPod(c *yamltree.Node, isNew bool) *yamltree.Node {
	effective := d.chart.Effective(d.merged())
	if isNew && d.chart.HasOtherValues {
		// Those may give vCluster's container a CPU limit, to meet a quota.
		effective = completed(effective, yamltree.NewMap().With(yamltree.ParsePath(sidecar.OwnResources+".limits.cpu"), yamltree.NewString("1")))
	}
	closeGaps := func() {
		for _, gap := range sidecar.Gaps(effective, c) {
			c = c.With(yamltree.ParsePath(gap.Path), gap.Value)
		}
	}
	c = sidecar.WithUser(effective, c)
	closeGaps()
	if isNew {
		// The requests follow from the limits, and must then lie in the values' own LimitRange too.
		c = sidecar.WithRequests(effective, c)
		closeGaps()
	}
	return c
}

// withMetrics goes by the port of a --metrics-addr that is there already.
func (d *draft) withMetrics(c *yamltree.Node) *yamltree.Node {
	port := d.freePort(metricsPort)
	for _, arg := range c.Get("args").Elements() {
		if given := metricsFlag.FindStringSubmatch(arg.Scalar()); given != nil {
			port = given[1]
		}
	}
	d.letIn("any pod may read volbridge's metrics", "ports: [{port: "+port+", protocol: TCP}]")
	return completed(c, yamltree.Literal(`{args: ["--metrics-addr=:`+port+`"], ports: [{name: volbridge, containerPort: `+port+`}]}`))
}

func (d *draft) removeSidecar(present vcluster.Injected) {
	remove := func(list, name string) {
		d.editList(yamltree.ParsePath(list), func(items []*yamltree.Node) []*yamltree.Node {
			return slices.DeleteFunc(items, func(item *yamltree.Node) bool { return identity(item) == name })
		})
	}
	remove(vcluster.Sidecars, vcluster.SidecarName)
	remove(sidecar.Volumes, sidecar.VolumeName)
	d.grant(present, sidecar.Rights{})
}

// completed returns have with whatever it lacks of want. A list's items are told apart by identity.
func completed(have, want *yamltree.Node) *yamltree.Node {
	switch {
	case have.Is(yamltree.Null):
		return want
	case have.Is(yamltree.Map):
		for _, e := range want.Fields() {
			if was := have.Get(e.Key); !yamltree.Equal(was, completed(was, e.Value)) {
				have = have.With(yamltree.ParsePath(e.Key), completed(was, e.Value))
			}
		}
	case have.Is(yamltree.List):
		for _, item := range want.Elements() {
			if !slices.ContainsFunc(have.Items, func(other *yamltree.Node) bool { return identity(other) == identity(item) }) {
				have = have.WithItems(append(slices.Clone(have.Items), item))
			}
		}
	}
	return have
}

// identity is an item's name, or a flag without its value.
func identity(item *yamltree.Node) string {
	flag, _, _ := strings.Cut(item.Scalar(), "=")
	return cmp.Or(item.Get("name").Scalar(), flag)
}

// withNamed puts item in the place of its namesake, or else at the end.
func withNamed(items []*yamltree.Node, item *yamltree.Node) []*yamltree.Node {
	if i := vcluster.IndexOf(yamltree.NewList(items...), identity(item)); i >= 0 {
		return slices.Replace(slices.Clone(items), i, i+1, item)
	}
	return append(slices.Clone(items), item)
}

func withVariable(c *yamltree.Node, name, value string) *yamltree.Node {
	env, variable := c.Get("env"), yamltree.Literal("name: "+name)
	if i := vcluster.IndexOf(env, name); i >= 0 {
		if variable = env.Items[i]; variable.Get("value").Scalar() == value {
			return c
		}
	}
	variable = variable.Without(yamltree.ParsePath("valueFrom")).With(yamltree.ParsePath("value"), variable.Get("value").WithText(value))
	return c.With(yamltree.ParsePath("env"), env.WithItems(withNamed(env.Elements(), variable)))
}
