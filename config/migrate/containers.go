package migrate

import (
	"slices"

	"github.com/volbridge/volbridge/config/internal/sidecar"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// followDistroContainer keeps resources with k3s or k0s, whose own container became one that only copies a file.
func (d *draft) followDistroContainer(way journey) {
	const distro, syncer = "vcluster.resources", "syncer.resources"
	wasApart, isApart := way.from.RunsDistroApart(), way.to.RunsDistroApart()
	if wasApart == isApart || d.merged().Get(distro).IsEmpty() && d.merged().Get(syncer).IsEmpty() {
		return
	}
	if isApart {
		d.note(yamltree.Pos{}, "%s gets a container of its own: check that %s is enough to run it, and that %s is not more than the syncer needs", way.to.Distro, distro, syncer)
		return
	}
	d.note(yamltree.Pos{}, "%s now runs in the syncer's container, which gets %s and %s together: check that this is enough for both", way.from.Distro, distro, syncer)
	d.dropDuplicates()
	for i := range d.layers {
		for _, leaf := range d.layers[i].Get(distro).Leaves() {
			from, to := slices.Concat(yamltree.ParsePath(distro), leaf.Path), slices.Concat(yamltree.ParsePath(syncer), leaf.Path)
			other, _ := d.layers[i].Find(to)
			a, isQuantity := vcluster.ParseQuantity(leaf.Entry.Value.Scalar())
			if isFree(d.layers[i], to) {
				d.layers[i] = d.layers[i].Without(from).WithEntry(to, leaf.Entry)
			} else if b, ok := vcluster.ParseQuantity(other.Value.Scalar()); ok && isQuantity {
				a.Add(b)
				d.layers[i] = d.layers[i].Without(from).With(to, yamltree.NewString(a.String()))
			}
		}
	}
}

// fitDistroMounts adapts vcluster.volumeMounts, which replaces the mount for /data only while the distro has its own container.
func (d *draft) fitDistroMounts(way journey) {
	const key = "vcluster.volumeMounts"
	path, mounts := yamltree.ParsePath(key), d.merged().Get(key)
	switch wasApart, isApart := way.from.RunsDistroApart(), way.to.RunsDistroApart(); {
	case !mounts.Is(yamltree.List):
	case isApart && mounts.IsEmpty():
		d.commentOut([]removal{{path, "in this release the list replaces the chart's own mounts, and must not be empty"}})
	case isApart && !wasApart:
		own := "[{name: data, mountPath: /data}]"
		if way.to.Distro == vcluster.K0s {
			own = "[{name: data, mountPath: /data}, {name: k0s-config, mountPath: /etc/k0s}]"
		}
		missing := slices.DeleteFunc(yamltree.Literal(own).Items, func(mount *yamltree.Node) bool {
			return slices.ContainsFunc(mounts.Items, func(other *yamltree.Node) bool { return yamltree.Equal(other.Get("mountPath"), mount.Get("mountPath")) })
		})
		if len(missing) > 0 {
			d.replace(path, mounts.WithItems(slices.Concat(mounts.Items, missing)))
			d.note(mounts.Pos, "added the chart's own mounts to %s, because in this release the list replaces them", key)
		}
	case wasApart && !isApart:
		if rest := vcluster.WithoutDataMount(mounts); rest != mounts {
			d.replace(path, rest)
			d.note(mounts.Pos, "the mount for /data is taken out of %s, because the chart now adds it itself", key)
		}
	}
}

// takeOutSettings removes volbridge's settings from where the target cannot have them, and returns them or nil.
func (d *draft) takeOutSettings(way journey) *yamltree.Node {
	present := vcluster.FindInjected(d.merged(), sidecar.FirstRelease)
	// Moved like any other annotation, the mark would land where inject does not look in the k8s charts.
	if present.Container == nil && present.HasChart && way.to.Release < vcluster.NewLayout {
		d.dropDuplicates()
		d.remove(vcluster.ChartMark(sidecar.FirstRelease))
		return present.Settings.Detached()
	}
	if way.to.Release >= sidecar.FirstRelease || present.Container == nil || !present.Settings.Is(yamltree.String) {
		return nil
	}
	d.dropDuplicates()
	for i, layer := range d.layers {
		d.removeItems(i, sidecar.Parts(layer))
	}
	d.note(present.Container.Pos, "%s takes no sidecar, so volbridge's settings are now in a pod annotation, and no claim is bound until its chart runs beside "+
		"this vCluster: volbridge inject on the result, with --image %s, prints the command", way.to.Label, present.Container.Get("image").Scalar())
	return yamltree.NewString(vcluster.Unescape(present.Settings.Text))
}
