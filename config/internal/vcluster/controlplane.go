package vcluster

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Datastore is where a control plane keeps its objects. If a variable decides, it names both outcomes.
type Datastore string

// The datastores.
const (
	EmbeddedDatabase Datastore = "embedded database"
	EmbeddedEtcd     Datastore = "embedded etcd"
	DeployedEtcd     Datastore = "deployed etcd"
	ExternalEtcd     Datastore = "external etcd"
	ExternalDatabase Datastore = "external database"
)

// IsEmbedded reports whether the data is in the control plane's own pod.
func (d Datastore) IsEmbedded() bool { return d == EmbeddedDatabase || d == EmbeddedEtcd }

// ControlPlane is what a chart makes of some values, as far as an upgrade can do harm.
type ControlPlane struct {
	Distro    Distro
	Datastore Datastore
	// Address is that of an external datastore. It may hold a password.
	Address string
	// Claim is etcd's for deployed etcd, and else the control plane's. It is nil if there is none.
	Claim    *Claim
	Workload string
	Replicas string
	// Kubernetes is a minor version, or an image's tag that names none.
	Kubernetes string
	// Image is the syncer's, with a tag only if the values pin one.
	Image string
	// StorageSync names what vCluster syncs for storage, snapshots aside.
	StorageSync  []string
	SnapshotSync bool
}

// Claim is a StatefulSet's template for its claims.
type Claim struct{ Name, Size, Class string }

const (
	statefulSet = "StatefulSet"
	deployment  = "Deployment"
)

// Describe returns the control plane that the chart installs with values. Before 0.20 the chart's Distro must be set.
func (c Chart) Describe(values *yamltree.Node) ControlPlane {
	v := c.View(values)
	var plane ControlPlane
	if c.hasSchema() {
		plane = v.describeNew()
	} else {
		plane = v.describeOld()
	}
	if endpoint, ok := v.k3sEndpoint(); ok && plane.Distro == K3s && plane.Datastore == EmbeddedDatabase {
		plane.Datastore, plane.Address = ExternalDatabase, endpoint
	}
	plane.Replicas = cmp.Or(plane.Replicas, "1")
	plane.Kubernetes = cmp.Or(KubernetesMinor(plane.Kubernetes), parsedReleases()[c.Release].kubernetes[plane.Distro])
	plane.StorageSync = v.storageSync()
	plane.SnapshotSync = MayBeTrue(v.Get(v.ByLayout("sync.volumesnapshots.enabled", "sync.toHost.volumeSnapshots.enabled")))
	return plane
}

// first returns the text of the first of paths that is set.
func (v View) first(paths ...string) string {
	for _, path := range paths {
		if text := v.Get(path).Scalar(); text != "" {
			return text
		}
	}
	return ""
}

// claimSwitch returns the first of paths that is set, or else the default. A null deletes that, and so is "false".
func (v View) claimSwitch(paths ...string) string {
	if text := v.first(paths...); text != "" {
		return text
	}
	for _, path := range paths {
		// One default is much less work to coalesce than all.
		defaults := yamltree.NewMap().With(yamltree.ParsePath(path), v.Defaults(v.Given).Get(path))
		if mode := v.Helm.Coalesce(defaults, v.Given).Get(path); mode != nil {
			return mode.Text
		}
	}
	return "false"
}

// ifOn returns one datastore or the other, by a switch.
func ifOn(on *yamltree.Node, then, otherwise Datastore) Datastore {
	switch {
	case on.IsTrue():
		return then
	case IsVariable(on):
		return then + " if " + Datastore(on.Text) + ", else " + otherwise
	}
	return otherwise
}

func (v View) describeNew() ControlPlane {
	plane := ControlPlane{Distro: K8s, Datastore: EmbeddedDatabase, Workload: deployment, Replicas: v.first("controlPlane.statefulSet.highAvailability.replicas")}
	for _, distro := range []Distro{K3s, K0s} {
		if MayBeTrue(v.Get("controlPlane.distro." + string(distro) + ".enabled")) {
			plane.Distro = distro
		}
	}
	distro := "controlPlane.distro." + string(plane.Distro)
	plane.Kubernetes = v.first(distro+".version", distro+".image.tag", distro+".apiServer.image.tag")

	deployed, embeddedEtcd := DeployedEtcd, v.Get(BackingStore+".etcd.embedded.enabled")
	if v.first(BackingStore+".etcd.deploy.statefulSet.enabled") == "false" {
		deployed = ExternalEtcd
	}
	plane.Datastore = ifOn(v.Get(BackingStore+".database.external.enabled"), ExternalDatabase, plane.Datastore)
	plane.Datastore = ifOn(v.Get(BackingStore+".etcd.external.enabled"), ExternalEtcd, plane.Datastore)
	plane.Datastore = ifOn(v.Get(BackingStore+".etcd.deploy.enabled"), deployed, plane.Datastore)
	plane.Datastore = ifOn(embeddedEtcd, EmbeddedEtcd, plane.Datastore)
	if plane.Datastore == ExternalDatabase || plane.Datastore == ExternalEtcd {
		plane.Address = v.first(BackingStore+".database.external.dataSource", BackingStore+".database.external.connector", BackingStore+".etcd.external.endpoint")
	}

	mode := v.claimSwitch(Persistence + ".volumeClaim.enabled")
	hasClaim := mode != "false" && (mode != "auto" || strings.Contains(string(plane.Datastore), "embedded"))
	plane.Claim = claimOf(v.Get(Persistence+".volumeClaimTemplates"), hasClaim, v.first(Persistence+".volumeClaim.size"), v.first(Persistence+".volumeClaim.storageClass"))
	if plane.Claim != nil || MayBeTrue(embeddedEtcd) {
		plane.Workload = statefulSet
	}
	if plane.Datastore == DeployedEtcd {
		plane.Claim = claimOf(v.Get(EtcdPersistence+".volumeClaimTemplates"), v.claimSwitch(EtcdPersistence+".volumeClaim.enabled") != "false",
			v.first(EtcdPersistence+".volumeClaim.size"), v.first(EtcdPersistence+".volumeClaim.storageClass"))
	}

	const image = "controlPlane.statefulSet.image"
	registry := cmp.Or(v.Get(image+".registry"), yamltree.NewString("ghcr.io")).Text
	plane.Image = withSlash(cmp.Or(v.first("controlPlane.advanced.defaultImageRegistry"), registry)) + cmp.Or(v.first(image+".repository"), "loft-sh/vcluster-pro")
	if tag := v.first(image + ".tag"); tag != "" {
		plane.Image += ":" + tag
	}
	return plane
}

// HasEmbeddedEtcd reports whether the chart can run etcd in its own pod. Before 0.20 that also takes pro.
func (c Chart) HasEmbeddedEtcd() bool { return c.Release >= 19 || c.Release >= 17 && c.Distro == K3s }

func (v View) describeOld() ControlPlane {
	plane := ControlPlane{Distro: v.Distro, Datastore: EmbeddedDatabase, Workload: statefulSet, Image: "ghcr.io/loft-sh/vcluster"}
	isPro := MayBeTrue(v.Get("pro"))
	if isPro {
		plane.Image += "-pro"
	}
	plane.Image = v.first("defaultImageRegistry") + cmp.Or(v.first("syncer.image"), plane.Image)

	if v.Distro == K8s || v.Distro == EKS {
		plane.Datastore, plane.Replicas, plane.Kubernetes = DeployedEtcd, v.first("syncer.replicas"), tagOf(v.first("api.image"))
		plane.Claim = claimOf(v.Get("volumeClaimTemplates"), v.claimSwitch("syncer.storage.persistence") != "false", v.first("syncer.storage.size"), v.first("syncer.storage.className"))
		if v.Get("etcd.disabled").IsTrue() {
			plane.Datastore = ExternalEtcd
		}
	} else {
		plane.Replicas, plane.Kubernetes = v.first("replicas", "syncer.replicas"), tagOf(v.first("vcluster.image"))
		plane.Claim = claimOf(v.Get("volumeClaimTemplates"), v.claimSwitch("storage.persistence", "syncer.storage.persistence") != "false",
			v.first("storage.size", "syncer.storage.size"), v.first("storage.className", "syncer.storage.className"))
	}
	if isPro && v.HasEmbeddedEtcd() {
		plane.Datastore = ifOn(v.Get("embeddedEtcd.enabled"), EmbeddedEtcd, plane.Datastore)
	}
	switch {
	case plane.Datastore == DeployedEtcd:
		plane.Workload = deployment
		plane.Claim = claimOf(v.Get("etcd.volumeClaimTemplates"), v.claimSwitch("etcd.storage.persistence") != "false", v.first("etcd.storage.size"), v.first("etcd.storage.className"))
	case plane.Datastore == ExternalEtcd, v.Distro == K3s && v.RunsDistroApart() && v.Get("enableHA").IsTrue():
		plane.Workload, plane.Claim = deployment, nil
	}
	return plane
}

func claimOf(templates *yamltree.Node, isOn bool, size, class string) *Claim {
	if items := templates.Elements(); len(items) > 0 {
		data := items[max(slices.IndexFunc(items, func(item *yamltree.Node) bool { return item.Get("metadata.name").Scalar() == "data" }), 0)]
		return &Claim{data.Get("metadata.name").Scalar(), data.Get("spec.resources.requests.storage").Scalar(), data.Get("spec.storageClassName").Scalar()}
	}
	if !isOn {
		return nil
	}
	return &Claim{"data", cmp.Or(size, "5Gi"), class}
}

func tagOf(image string) string {
	return cmp.Or(splitImage(yamltree.NewString(image)).Get("tag").Scalar(), image)
}

var kubernetesMinor = regexp.MustCompile(`^v?(1\.\d+)`)

// KubernetesMinor returns the minor version that an image's tag names, or else the tag.
func KubernetesMinor(tag string) string {
	if match := kubernetesMinor.FindStringSubmatch(tag); match != nil {
		return match[1]
	}
	return tag
}

func (v View) storageSync() []string {
	claims := v.first(v.ByLayout("sync.persistentvolumeclaims.enabled", "sync.toHost.persistentVolumeClaims.enabled")) != "false"
	tenantClasses := MayBeTrue(v.Get(v.ByLayout("sync.storageclasses.enabled", "sync.toHost.storageClasses.enabled")))
	hostClasses := cmp.Or(v.first("sync.hoststorageclasses.enabled", "sync.legacy-storageclasses.enabled", "sync.fromHost.storageClasses.enabled"), "auto")
	isImplied := claims && !tenantClasses && v.Scheduler() != "" && (hostClasses == "auto" || !v.hasSchema())
	synced := []string{}
	for _, kind := range []struct {
		name string
		isOn bool
	}{
		{"claims", claims},
		{"volumes", MayBeTrue(v.Get(v.ByLayout("sync.persistentvolumes.enabled", "sync.toHost.persistentVolumes.enabled")))},
		{"classes to the host", tenantClasses},
		{"classes from the host", isImplied || hostClasses != "auto" && hostClasses != "false"},
	} {
		if kind.isOn && !v.Get("privateNodes.enabled").IsTrue() {
			synced = append(synced, kind.name)
		}
	}
	return synced
}
