package migrate

import "slices"

// Report says what a conversion did to the meaning of the values.
type Report struct {
	// Upgrades has an item for each installation. It is empty for volbridge settings.
	Upgrades []Upgrade `json:"upgrades,omitempty"`
	// Dropped lists the keys, as their author wrote them, that are left as comments.
	Dropped []Key `json:"dropped,omitempty"`
	// Unresolved lists the keys that are kept although the target refuses them as they stand.
	Unresolved []Key `json:"unresolved,omitempty"`
	// Unread lists the references to values that could not be read, and so are not converted.
	Unread []Key `json:"unread,omitempty"`
	// Hazards say why the result must not replace the files unless a person has decided so: it would start on
	// another datastore, lose its claim or a variable, or leave behind a file that shares a layer.
	Hazards []string `json:"hazards,omitempty"`
}

// withoutRepeats lists once what several installations have found in a layer that they share.
func (r Report) withoutRepeats() Report {
	r.Dropped, r.Unresolved, r.Unread, r.Hazards = unique(r.Dropped), unique(r.Unresolved), unique(r.Unread), unique(r.Hazards)
	return r
}

func unique[T comparable](items []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		isRepeat := seen[item]
		seen[item] = true
		return isRepeat
	})
}

// Key is a key in a file, and what is the matter with it.
type Key struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Upgrade compares one installation before and after.
type Upgrade struct {
	File string `json:"file"`
	// From and To are versions of vCluster's chart.
	From string `json:"from"`
	To   string `json:"to"`
	// IsFromAssumed is set when only the keys tell From.
	IsFromAssumed bool         `json:"fromAssumed"`
	Before        ControlPlane `json:"before"`
	After         ControlPlane `json:"after"`
	// Through lists the versions that a running cluster is upgraded to first, in order.
	Through []Stop `json:"through,omitempty"`
	// Cautions name the changes that call for some action.
	Cautions []string `json:"cautions,omitempty"`
}

// Stop is a version on the way.
type Stop struct {
	Version string `json:"version"`
	// Reason is empty if the stop only keeps each step to one minor release.
	Reason string `json:"reason,omitempty"`
}

// ControlPlane is what the chart makes of the values.
type ControlPlane struct {
	// Datastore is "embedded database", "embedded etcd", "deployed etcd", "external etcd" or "external database".
	// If a variable decides, it is a sentence that names the outcomes.
	Datastore string `json:"datastore"`
	// DatastoreAddress is that of an external one, without credentials.
	DatastoreAddress string `json:"datastoreAddress,omitempty"`
	// Claim is etcd's for deployed etcd, and else the control plane's. It is nil if there is none.
	Claim *Claim `json:"claim"`
	// Workload is StatefulSet or Deployment.
	Workload string `json:"workload"`
	// Replicas is text, since it may be a variable.
	Replicas   string `json:"replicas"`
	Distro     string `json:"distro"`
	Kubernetes string `json:"kubernetes"`
	// Image has a tag only if the values pin one.
	Image string `json:"image"`
	// StorageSync names what vCluster syncs, and then "volbridge" if that serves the cluster.
	StorageSync []string `json:"storageSync"`
	// SnapshotSync is "off", "vCluster" or "volbridge".
	SnapshotSync string `json:"snapshotSync"`
}

// Claim is a StatefulSet's template for its claims.
type Claim struct {
	Name string `json:"name"`
	Size string `json:"size"`
	// Class is empty for the host's default.
	Class string `json:"class"`
}
