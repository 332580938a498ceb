package migrate

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/sidecar"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

const (
	syncOff         = "off"
	syncByVCluster  = "vCluster"
	syncByVolbridge = "volbridge"
)

// compare reports what the converted layers do to the control plane.
func (d *draft) compare(way journey) {
	after := way.to.Describe(d.merged())
	u := Upgrade{
		File: d.name, From: way.fromVersion, To: d.to.Version.String(), IsFromAssumed: way.isGuess,
		Before: describe(way.before, yamltree.Merge(d.values.Layers...), way.from), After: describe(after, d.merged(), way.to),
	}
	for _, stop := range vcluster.Stops(way.before, way.from, way.to) {
		u.Through = append(u.Through, Stop(stop))
	}
	u.Cautions = cautions(u, way)
	if d.values.HasOtherValues {
		u.Cautions = append(u.Cautions, "values that were not read may change any of this")
	}
	d.report.Upgrades = append(d.report.Upgrades, u)
	if hazard := hazardOf(way.before, after, way.to); hazard != "" {
		d.hazard(yamltree.Pos{}, "%s", hazard)
	}
}

// hazardOf says how an upgrade parts a cluster from its data, or returns "".
func hazardOf(before, after vcluster.ControlPlane, to vcluster.Chart) string {
	switch {
	case before.Datastore != after.Datastore:
		return fmt.Sprintf("the result would start on another datastore: %s in place of %s", after.Datastore, before.Datastore)
	case before.Address != after.Address:
		return fmt.Sprintf("the result would start on another datastore: %s in place of %s",
			finding.Quote(withoutCredentials(after.Address)), finding.Quote(withoutCredentials(before.Address)))
	case before.Datastore.IsEmbedded() && !to.CanChangeDistro(before.Distro, after.Distro):
		return fmt.Sprintf("the result would start on another datastore: %s does not take over the data of %s", after.Distro, before.Distro)
	case before.Claim != nil && (after.Claim == nil || after.Claim.Name != before.Claim.Name):
		return "the result would lose the claim " + finding.Quote(before.Claim.Name)
	}
	return ""
}

var credentials = regexp.MustCompile(`^(\w+://)?(?s:.*@)?([^?\s]*)(?s:.*)$`)

func withoutCredentials(address string) string {
	// A connection string of the form key=value may have its password anywhere.
	if shown := credentials.ReplaceAllString(address, "$1$2"); !strings.Contains(shown, "=") {
		return shown
	}
	return "(not shown)"
}

func describe(plane vcluster.ControlPlane, values *yamltree.Node, chart vcluster.Chart) ControlPlane {
	described := ControlPlane{
		Datastore: string(plane.Datastore), DatastoreAddress: withoutCredentials(plane.Address), Claim: (*Claim)(plane.Claim),
		Workload: plane.Workload, Replicas: plane.Replicas, Distro: string(plane.Distro), Kubernetes: plane.Kubernetes, Image: plane.Image,
		StorageSync: plane.StorageSync, SnapshotSync: syncOff,
	}
	if plane.SnapshotSync {
		described.SnapshotSync = syncByVCluster
	}
	present := vcluster.FindInjected(values, chart.Release)
	if present.Any() {
		described.StorageSync = append(described.StorageSync, syncByVolbridge)
	}
	if present.Settings != nil {
		if settings, _ := sidecar.DecodeInjected(present); settings.Sync.ToHost.VolumeSnapshots.Enabled {
			described.SnapshotSync = syncByVolbridge
		}
	}
	return described
}

func cautions(u Upgrade, way journey) []string {
	var cautions []string
	add := func(applies bool, format string, args ...any) {
		if applies {
			cautions = append(cautions, fmt.Sprintf(format, args...))
		}
	}
	before, after := u.Before, u.After
	add(way.to.Release < way.from.Release && !way.isGuess, "vCluster's upgrade notes describe no way to downgrade a running cluster")
	add(before.Distro != after.Distro && !way.to.CanChangeDistro(way.before.Distro, vcluster.Distro(after.Distro)),
		"a running cluster cannot change from %s to %s", before.Distro, after.Distro)
	add(before.Claim != nil && after.Claim != nil && before.Datastore == after.Datastore && *before.Claim != *after.Claim,
		"Kubernetes refuses to change the claim template of a StatefulSet that exists")

	was, wasErr := strconv.Atoi(strings.TrimPrefix(before.Kubernetes, "1."))
	is, isErr := strconv.Atoi(strings.TrimPrefix(after.Kubernetes, "1."))
	add(wasErr == nil && isErr == nil && (is > was+1 || is < was),
		"Kubernetes goes from %s to %s, and can only go up, one minor version at a time: pin the distro's image tag to take it in steps", before.Kubernetes, after.Kubernetes)

	isPinned := strings.Contains(after.Image[strings.LastIndexByte(after.Image, '/')+1:], ":")
	add(isPinned && way.from.Release != way.to.Release, "the values pin the image %s, which must be of the chart's release", after.Image)
	add(strings.HasSuffix(before.Image, "/vcluster") && strings.HasSuffix(after.Image, "/vcluster-pro"),
		"the image becomes vcluster-pro; for the open-source build, set controlPlane.statefulSet.image.repository to loft-sh/vcluster-oss")
	add(before.SnapshotSync == syncByVCluster && after.SnapshotSync == syncOff && way.to.Release > way.from.Release,
		"vCluster's snapshot sync ends with 0.35: to keep snapshots, run volbridge inject on the values before you convert them, or give it the old file with --config")
	return cautions
}
