package inject

import (
	"cmp"
	"regexp"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// imageReference matches a repository, a tag and a digest.
var imageReference = regexp.MustCompile(`^((?:[\w.-]+(?::\d+)?/)?[a-z0-9][a-z0-9._/-]*)(?::(\w[\w.-]*))?(?:@(sha256:[0-9a-f]{64}))?$`)

// leaveToChart takes out a sidecar, marks the values, and words the command that installs the chart.
func (d *draft) leaveToChart(present vcluster.Injected, settings string) error {
	file, err := yamltree.Parse(d.name, []byte(settings))
	if err != nil {
		return finding.AsError(finding.Unreadable(err))
	}
	if present.Container != nil {
		d.removeSidecar(present)
	}
	mark := vcluster.ChartMark(d.chart.Release)
	d.set(mark, d.at(mark).WithText(settings))

	values := yamltree.Merge(file.Documents...).Detached()
	values = withImage(values, cmp.Or(d.Image, present.Container.Get("image").Scalar()))
	if d.merged().Get("rbac.clusterRole.enabled").Scalar() == "false" {
		values = values.With(yamltree.ParsePath("rbac.clusterRole.enabled"), yamltree.NewBool(false))
	}
	values = d.openWayForChart(values)
	if d.Metrics {
		values = values.With(yamltree.ParsePath("serviceMonitor.enabled"), yamltree.NewBool(true))
	}
	// No line of the values can be the delimiter: each that is not indented has a colon.
	d.result.ChartCommand = `helm upgrade --install "$NAME-volbridge" charts/volbridge --namespace "$NAMESPACE" \` + "\n" +
		`  --set virtualKubeconfig.secretName="vc-$NAME" --values - <<'EOF'` + "\n" + yamltree.Format(values) + "EOF\n"
	return nil
}

// withImage names an image in the chart's values, unless it is empty or no image name.
func withImage(values *yamltree.Node, image string) *yamltree.Node {
	match := imageReference.FindStringSubmatch(image)
	if match == nil {
		return values
	}
	repository, tag, digest := match[1], match[2], match[3]
	values = values.With(yamltree.ParsePath("image.repository"), yamltree.NewString(repository))
	// With no tag, a runtime takes latest, and the chart its own version.
	values = values.With(yamltree.ParsePath("image.tag"), yamltree.NewString(cmp.Or(tag, "latest")))
	if digest != "" {
		values = values.With(yamltree.ParsePath("image.digest"), yamltree.NewString(digest))
	}
	return values
}
