package migrate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// chartDefault is a value that used to go without saying.
type chartDefault struct {
	path, why string
	// otherwise undoes the value in a later layer.
	value, otherwise *yamltree.Node
}

func switchOn(path, why string) chartDefault {
	return chartDefault{path, why, yamltree.NewBool(true), yamltree.NewBool(false)}
}

// stage is a layer with all beneath it, which some installation may be given without the layers above.
type stage struct {
	// before is the layers as they were written, and after their converted merge.
	before []*yamltree.Node
	after  *yamltree.Node
}

// writeDefaults gives each layer the defaults that its own stage needs, and undoes there those from beneath that it
// does not. So a base comes out the same, and right, whichever overlay it is converted with.
func (d *draft) writeDefaults(needs func(stage) []chartDefault) {
	given := slices.Clone(d.layers)
	var inForce []chartDefault
	for home, end := d.home, 0; home < len(given); home = end {
		end = home + 1
		for end < len(given) && !d.values.TakesKeys(end) {
			end++
		}
		s := stage{d.values.Layers[:end], yamltree.Merge(given[:end]...)}
		isSet := func(c chartDefault) bool {
			return s.after.Get(c.path) != nil || vcluster.IsBlocked(s.after, yamltree.ParsePath(c.path))
		}
		needed := slices.DeleteFunc(needs(s), isSet)
		for _, c := range inForce {
			if !isSet(c) && !slices.ContainsFunc(needed, func(other chartDefault) bool { return other.path == c.path }) {
				d.addDefault(home, yamltree.ParsePath(c.path), c.otherwise, "an earlier layer now sets it, and it does not hold with this one")
			}
		}
		for _, c := range needed {
			if !yamltree.Equal(yamltree.Merge(d.layers[:end]...).Get(c.path), c.value) {
				d.addDefault(home, yamltree.ParsePath(c.path), c.value, c.why)
			}
		}
		inForce = needed
	}
}

func (d *draft) addDefault(layer int, path yamltree.Path, value *yamltree.Node, why string) {
	d.layers[layer] = d.layers[layer].With(path, value)
	if file := d.values.FileOf(layer); d.isOwn(file) {
		d.noteAt(file, 0, "added %s: %s, because %s", path, strings.TrimSpace(yamltree.Format(value)), why)
	}
}

// oldDefaults returns what keeps a cluster as it was where 0.20 changed a default.
func (d *draft) oldDefaults(s stage, chart vcluster.Chart) []chartDefault {
	before := yamltree.Merge(s.before...)
	// Values that say nothing in the old layout, and something in the new, were converted before.
	if before.Get("controlPlane") != nil && !hasMoves(chart, s.before) {
		return nil
	}
	distro, hint := cmp.Or(d.distro, d.values.Chart(d.to.Version).Distro, vcluster.DistroOfValues(before)), ""
	switch distro {
	case vcluster.EKS:
		distro = vcluster.K8s
	case "":
		distro = vcluster.K3s
		hint = " (if the chart was not " + distro.ChartName() + ", say which with --distro)"
	}
	var defaults []chartDefault
	path := "controlPlane.distro." + string(distro) + ".enabled"
	isNamed := slices.ContainsFunc(s.after.Get("controlPlane.distro").Fields(), func(e yamltree.Entry) bool { return vcluster.MayBeTrue(e.Value.Get("enabled")) })
	switch readers := vcluster.Keys().At(yamltree.ParsePath(path)).Releases(); {
	case isNamed:
	case readers.Has(chart.Release):
		defaults = append(defaults, switchOn(path, "0.20 changed the default distro from k3s to k8s"+hint))
	default:
		defaults = append(defaults, switchOn("controlPlane.distro.k8s.enabled", "the "+string(distro)+" distro ended with "+readers.Newest().String()+hint))
	}
	const store = "controlPlane.backingStore."
	if distro == vcluster.K8s && !vcluster.MayBeTrue(s.after.Get(store+"etcd.embedded.enabled")) && s.after.Get(store+"database") == nil {
		defaults = append(defaults, switchOn(store+"etcd.deploy.enabled", "the old chart kept its data in etcd, and the new default is an embedded database"))
	}
	ordered := yamltree.NewString("OrderedReady")
	return append(defaults, chartDefault{"controlPlane.statefulSet.scheduling.podManagementPolicy", "0.20 changed that default, and a StatefulSet's cannot change", ordered, ordered})
}

// pairedSnapshots spells out the one switch that covered all three kinds of snapshot object until 0.21.
func pairedSnapshots(values *yamltree.Node, chart vcluster.Chart) []chartDefault {
	const contents = "sync.toHost.volumeSnapshotContents.enabled"
	on := values.Get("sync.toHost.volumeSnapshots.enabled")
	if !vcluster.MayBeTrue(on) || values.Get(contents) != nil || !chart.Reads(contents) {
		return nil
	}
	const why = "from 0.21 snapshots, their contents and their classes each have a switch"
	off := yamltree.NewBool(false)
	return []chartDefault{{contents, why, on.Detached(), off}, {"sync.fromHost.volumeSnapshotClasses.enabled", why, on.Detached(), off}}
}

// noteUnconditionalStandard covers the one policy that has no switch to take the variable of isolation.enabled.
func (d *draft) noteUnconditionalStandard() {
	const standard = "policies.podSecurityStandard"
	if on := yamltree.Merge(d.values.Layers...).Get("isolation.enabled"); vcluster.IsVariable(on) && d.merged().Get(standard) != nil {
		d.note(on.Pos, "%s now switches each policy, but %s has no switch, and holds even where the variable is false", on.Text, standard)
	}
}
