package inject

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/sidecar"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// imageReference matches a repository, a tag and a digest.
var imageReference = regexp.MustCompile(`^((?:[\w.-]+(?::\d+)?/)?[a-z0-9][a-z0-9._/-]*)(?::(\w[\w.-]*))?(?:@(sha256:[0-9a-f]{64}))?$`)

// leaveToChart takes out a sidecar, marks the values, and words the command that installs the chart.
func (d *draft) leaveToChart(present sidecar.Presence, settings string) error {
	file, err := yamltree.Parse(d.name, []byte(settings))
	if err != nil {
		return finding.AsError(finding.Unreadable(err))
	}
	if present.Container != nil {
		for path, name := range map[string]string{sidecar.Containers: sidecar.Name, volumes: volumeName} {
			d.editList(yamltree.ParsePath(path), func(items []*yamltree.Node) []*yamltree.Node {
				return slices.DeleteFunc(items, func(item *yamltree.Node) bool { return identity(item) == name })
			})
		}
		d.grant(present, sidecar.Rights{})
	}
	mark := sidecar.ChartMark(d.chart.Release)
	d.set(mark, d.at(mark).WithText(settings))

	values := yamltree.Merge(file.Documents...).Detached()
	if parts := imageReference.FindStringSubmatch(cmp.Or(d.Image, present.Container.Get("image").Scalar())); parts != nil {
		// With no tag, a runtime takes latest, and the chart its own version.
		for i, value := range []string{parts[1], cmp.Or(parts[2], "latest"), parts[3]} {
			if value != "" {
				values = values.With(yamltree.ParsePath("image").Key([]string{"repository", "tag", "digest"}[i]), yamltree.NewString(value))
			}
		}
	}
	if d.merged().Get("rbac.clusterRole.enabled").Scalar() == "false" {
		values = values.With(yamltree.ParsePath("rbac.clusterRole.enabled"), yamltree.NewBool(false))
	}
	// No line of the values can be the delimiter: each that is not indented has a colon.
	d.result.ChartCommand = `helm upgrade --install "$NAME-volbridge" charts/volbridge --namespace "$NAMESPACE" \` + "\n" +
		`  --set virtualKubeconfig.secretName="vc-$NAME" --values - <<'EOF'` + "\n" + yamltree.Format(values) + "EOF\n"
	return nil
}
