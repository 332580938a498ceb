package inject

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/installation"
	"github.com/volbridge/volbridge/config/internal/rules"
	"github.com/volbridge/volbridge/config/internal/settingsv1"
	"github.com/volbridge/volbridge/config/internal/sidecar"
	"github.com/volbridge/volbridge/config/internal/target"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/wrapper"
	"github.com/volbridge/volbridge/config/internal/yamltree"
	"github.com/volbridge/volbridge/config/words"
)

// usersOf returns the vClusters that are given the file's values.
func usersOf(workspace *installation.Workspace) []installation.Installation {
	return slices.DeleteFunc(workspace.Installations(), func(in installation.Installation) bool { return in.Kind == wrapper.Settings })
}

// pick returns the installation that the file makes. For a layer of others, it returns the first of those up to that layer.
func pick(name string, users []installation.Installation) (installation.Installation, error) {
	if len(users) == 0 {
		return installation.Installation{}, fmt.Errorf("%s has no vCluster values; volbridge's own settings go to --config", name)
	}
	in := users[0]
	if own := slices.DeleteFunc(slices.Clone(users), func(other installation.Installation) bool { return other.Name != name }); len(own) > 1 {
		return in, fmt.Errorf("%s holds the values of %d vClusters: split it first", name, len(own))
	}
	findings := slices.Clone(in.Findings)
	end := len(in.Layers)
	for i, layer := range in.Layers {
		if !layer.Is(yamltree.Map) {
			findings = append(findings, finding.NotAMap(layer))
		}
		if in.Name != name && in.FileOf(i) == name {
			end = i + 1
		}
	}
	in.Values = in.First(end)
	if in.Name != name && in.Own.Files[0] != name {
		// The wrapper's name and its templating do not reach into a file that it only refers to.
		in.KnownName, in.IsTemplate, in.IsInOuterChart = "", false, false
	}
	return in, finding.AsError(findings...)
}

func laterDocumentError(name string) error {
	return fmt.Errorf("%s has values for volbridge to change after a ---, where Helm 4 reads them and Helm 3 does not: join its documents first", name)
}

// checkDocuments refuses a change that only one version of Helm would see.
func (d *draft) checkDocuments() error {
	for i, layer := range d.layers {
		if d.values.IsLaterDocument(i) && layer != d.values.Layers[i] {
			return laterDocumentError(d.values.FileOf(i))
		}
	}
	return nil
}

// checkUsers refuses a result that is not right for every vCluster that is given the file. Helm replaces lists
// whole, so a later layer can hide a part of the sidecar, and the sidecar's lists can hide an earlier layer's.
func (d *draft) checkUsers(before, after []installation.Installation) error {
	if len(before) != len(after) {
		return fmt.Errorf("%s is a part of %d vClusters, and the result would be a part of %d: inject into each one's own file", d.name, len(before), len(after))
	}
	for i, in := range after {
		if in.Name == d.name {
			continue
		}
		if harm := d.harmTo(before[i], in); harm != "" {
			return errors.New(words.Printable(fmt.Sprintf("%s is also a layer of %s, where %s: inject into the last layer of that vCluster first, or give another merge order in %s",
				d.name, in.Name, harm, installation.ProjectFile)))
		}
		d.note("is also a layer of %s", in.Name)
	}
	return nil
}

// harmTo says what the result does wrong in another installation, or returns "".
func (d *draft) harmTo(before, after installation.Installation) string {
	chart := d.chart
	if version := cmp.Or(after.Version, target.Of(d.For).Version, after.Declared); !version.IsZero() {
		chart = after.Chart(version)
	}
	was, is := yamltree.Merge(before.Layers...), yamltree.Merge(after.Layers...)
	present := vcluster.FindInjected(is, chart.Release)
	if !present.Any() {
		return "a later layer hides volbridge, and no PVC would be bound"
	}
	if present.Container != nil && chart.Release < sidecar.FirstRelease {
		return chart.Label + " takes no sidecar"
	}
	for _, f := range rules.Sidecar(chart, is) {
		if f.Severity == finding.Error || f.Rule == finding.SidecarRights && f.File != d.name {
			return f.Message
		}
	}
	for _, list := range sidecar.Lists() {
		if !slices.EqualFunc(sidecar.OthersItems(was, list), sidecar.OthersItems(is, list), yamltree.Equal) {
			return "the items of " + list + " would change"
		}
	}
	storage := func(values *yamltree.Node) *yamltree.Node {
		return vcluster.ReadStorage(values, settingsv1.Keys()).Settings
	}
	isCarried := !vcluster.FindInjected(was, chart.Release).Any() && len(d.SettingsFiles) == 0
	if isCarried && !yamltree.Equal(storage(was), storage(yamltree.Merge(d.values.Layers...))) {
		return "the storage settings are different ones, which would be lost"
	}
	return ""
}
