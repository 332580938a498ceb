package migrate

import (
	"slices"

	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

func located(path string, value *yamltree.Node) yamltree.Located {
	return yamltree.Located{Path: yamltree.ParsePath(path), Entry: yamltree.Entry{Value: value}}
}

func (d *draft) setDefault(path string, value *yamltree.Node, why string) {
	var isSet bool
	if d.layers, isSet = vcluster.SetDefault(d.layers, d.home, located(path, value)); isSet {
		d.note(yamltree.Pos{}, "added %s: %s, because %s", path, value.Text, why)
	}
}

// writeOutOldDefaults keeps a cluster as it was where 0.20 changed a default.
func (d *draft) writeOutOldDefaults(chart vcluster.Chart, isAssumed bool) {
	on, distro := yamltree.NewBool(true), chart.Distro
	if distro == vcluster.EKS {
		distro = vcluster.K8s
	}
	hint := ""
	if isAssumed {
		hint = " (if the chart was not " + distro.ChartName() + ", say which with --distro)"
	}
	path := "controlPlane.distro." + string(distro) + ".enabled"
	isNamed := slices.ContainsFunc(d.merged().Get("controlPlane.distro").Fields(), func(e yamltree.Entry) bool { return vcluster.MayBeTrue(e.Value.Get("enabled")) })
	switch readers := vcluster.Keys().At(yamltree.ParsePath(path)).Releases(); {
	case isNamed:
	case readers.Has(chart.Release):
		d.setDefault(path, on, "0.20 changed the default distro from k3s to k8s"+hint)
	default:
		d.setDefault("controlPlane.distro.k8s.enabled", on, "the "+string(distro)+" distro ended with "+readers.Newest().String()+hint)
	}
	const store = "controlPlane.backingStore."
	if distro == vcluster.K8s && !vcluster.MayBeTrue(d.merged().Get(store+"etcd.embedded.enabled")) && d.merged().Get(store+"database") == nil {
		d.setDefault(store+"etcd.deploy.enabled", on, "the old chart kept its data in etcd, and the new default is an embedded database")
	}
	d.setDefault("controlPlane.statefulSet.scheduling.podManagementPolicy", yamltree.NewString("OrderedReady"),
		"0.20 changed that default, and a StatefulSet's cannot change")
}

// pairSnapshots spells out the one switch that covered all three kinds of snapshot object until 0.21.
func (d *draft) pairSnapshots(chart vcluster.Chart) {
	const contents = "sync.toHost.volumeSnapshotContents.enabled"
	values := d.merged()
	if on := values.Get("sync.toHost.volumeSnapshots.enabled"); vcluster.MayBeTrue(on) && values.Get(contents) == nil && chart.Reads(contents) {
		for _, path := range []string{contents, "sync.fromHost.volumeSnapshotClasses.enabled"} {
			d.setDefault(path, on.Detached(), "from 0.21 snapshots, their contents and their classes each have a switch")
		}
	}
}

// noteUnconditionalStandard covers the one policy that has no switch to take the variable of isolation.enabled.
func (d *draft) noteUnconditionalStandard() {
	const standard = "policies.podSecurityStandard"
	if on := yamltree.Merge(d.values.Layers...).Get("isolation.enabled"); vcluster.IsVariable(on) && d.merged().Get(standard) != nil {
		d.note(on.Pos, "%s now switches each policy, but %s has no switch, and holds even where the variable is false", on.Text, standard)
	}
}
