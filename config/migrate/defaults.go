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
	if d.layers, isSet = vcluster.SetDefault(d.layers, located(path, value)); isSet {
		d.note(yamltree.Pos{}, "added %s: %s, because %s", path, value.Text, why)
	}
}

// writeOutOldDefaults keeps a cluster as it was where 0.20 changed a default.
func (d *draft) writeOutOldDefaults(chart vcluster.Chart, isAssumed bool) {
	on, distro := yamltree.NewBool(true), chart.Distro
	if distro == vcluster.EKS {
		distro = vcluster.K8s
	}
	why := "0.20 changed the default distro from k3s to k8s"
	if isAssumed {
		why += " (if the chart was not " + distro.ChartName() + ", say which with --distro)"
	}
	path := "controlPlane.distro." + string(distro) + ".enabled"
	isNamed := slices.ContainsFunc(d.merged().Get("controlPlane.distro").Fields(), func(e yamltree.Entry) bool { return e.Value.Get("enabled").IsTrue() })
	switch readers := vcluster.Keys().At(yamltree.ParsePath(path)).Releases(); {
	case isNamed:
	case readers.Has(chart.Release):
		d.setDefault(path, on, why)
	default:
		d.keepAsComment(located(path, on),
			"the "+string(distro)+" distro ended with "+readers.Newest().String()+", and this release runs k8s; a running cluster must change distro first")
		d.setDefault("controlPlane.distro.k8s.enabled", on, why)
	}
	const store = "controlPlane.backingStore."
	if distro == vcluster.K8s && !d.merged().Get(store+"etcd.embedded.enabled").IsTrue() && d.merged().Get(store+"database") == nil {
		d.setDefault(store+"etcd.deploy.enabled", on, "the old chart kept its data in etcd, and the new default is an embedded database")
	}
	d.setDefault("controlPlane.statefulSet.scheduling.podManagementPolicy", yamltree.NewString("OrderedReady"),
		"0.20 changed that default, and a StatefulSet's cannot change")
}

// pairSnapshots spells out the one switch that covered all three kinds of snapshot object until 0.21.
func (d *draft) pairSnapshots(chart vcluster.Chart) {
	const contents = "sync.toHost.volumeSnapshotContents.enabled"
	values := d.merged()
	if values.Get("sync.toHost.volumeSnapshots.enabled").IsTrue() && values.Get(contents) == nil && chart.Reads(contents) {
		for _, path := range []string{contents, "sync.fromHost.volumeSnapshotClasses.enabled"} {
			d.setDefault(path, yamltree.NewBool(true), "from 0.21 snapshots, their contents and their classes each have a switch")
		}
	}
}
