package e2e

import (
	"errors"
	"testing"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// Of the host's attributes classes, silver is left out. Of its snapshot classes, the default is.
const optionalCatalogues = `
policy:
  allowedDrivers: [disks.example.com]
sync:
  toHost:
    persistentVolumes: {enabled: true}
    volumeSnapshots: {enabled: true}
  fromHost:
    storageClasses:
      mappings: {byName: {standard: standard}}
    volumeAttributesClasses:
      selector: {matchLabels: {offered: "true"}}
      mappings: {byName: {gold: fast, broken: risky}}
    volumeSnapshotClasses:
      selector: {matchLabels: {offered: "true"}}
      mappings: {byName: {kept-snapshots: archive, absent: nowhere}}`

// One host with classes of every kind serves the tests of what the tenant is offered.
func TestOffers(t *testing.T) {
	t.Parallel()
	host := privateHost(t)
	w := idleWorld(t, plain, host)
	w.must(host.EnableSnapshots(t.Context()))
	w.offerAttributesClasses()
	offered := map[string]string{"offered": "true"}
	bronze, hourly := attributesClassNamed("bronze"), manifest.SnapshotClass("hourly", provisioner.Name, snapshotv1.VolumeSnapshotContentDelete)
	bronze.Labels, bronze.DriverName, bronze.Parameters = offered, provisioner.Name, map[string]string{provisioner.IOPSParameter: "100"}
	hourly.Labels = offered
	w.host.create(bronze, hourly)

	w.startWith(settingsFile("\nsync: {toHost: {volumeSnapshots: {enabled: true}}}"))
	w.awaitOffered(lab.DefaultClass)
	w.tenant.awaitExists(snapshotClassNamed(lab.DefaultSnapshotClass))
	withdrawn, renamed := w.bind("withdrawn", tuned("silver")), w.bind("renamed", tuned("gold"))
	w.stop()
	w.startWith(settingsFile(optionalCatalogues))

	const setting = "sync.fromHost.volumeAttributesClasses"
	w.each(map[string]func(*world){
		"what is shown": func(w *world) {
			archive := snapshotClassNamed("archive")
			w.tenant.awaitState(archive, func() error { return same("policy", archive.DeletionPolicy, snapshotv1.VolumeSnapshotContentRetain) })
			w.tenant.awaitExists(snapshotClassNamed(hourly.Name))
			w.tenant.awaitExists(attributesClassNamed("fast"))
			w.tenant.awaitExists(attributesClassNamed(bronze.Name))
			w.tenant.awaitGone(snapshotClassNamed(lab.DefaultSnapshotClass), snapshotClassNamed("kept-snapshots"))
			// Kubernetes keeps an attributes class for as long as claims use it.
			for _, inUse := range []*storagev1.VolumeAttributesClass{attributesClassNamed("silver"), attributesClassNamed("gold")} {
				w.tenant.awaitState(inUse, func() error { return same("being deleted", inUse.DeletionTimestamp != nil, true) })
			}
			w.awaitLogged("sync.fromHost.volumeSnapshotClasses.mappings")
		},
		"not offered":               func(w *world) { w.awaitHeldBack("data", setting, tuned("silver")) },
		"a mapped class's old name": func(w *world) { w.awaitHeldBack("data", setting, tuned("gold")) },
		"changed later": func(w *world) {
			b := w.bind("data", tuned("fast"))
			w.awaitTuned(b, "fast", "3000", nil)
			w.retune(b, "silver")
			w.awaitProblem(b.Claim, setting)
			w.awaitTuned(b, "fast", "3000", nil)
			w.retune(b, "risky")
			w.awaitProblem(b.Claim, `refused VolumeAttributesClass "risky"`)
			w.awaitTuned(b, "fast", "3000", &corev1.ModifyVolumeStatus{TargetVolumeAttributesClassName: "risky", Status: corev1.PersistentVolumeClaimModifyVolumeInfeasible})
			w.retune(b, bronze.Name)
			w.awaitTuned(b, bronze.Name, "100", nil)
		},
		"the tenant's own volume": func(w *world) {
			for name, onHost := range map[string]*string{"fast": new("gold"), "silver": nil} {
				volume := manifest.CSIVolume(w.unique(name), "", "disks.example.com", name)
				volume.Spec.VolumeAttributesClassName = &name
				w.tenant.create(volume)
				w.must(same("the class on the host", w.awaitExported(volume).Spec.VolumeAttributesClassName, onHost))
			}
		},
		"claims keep what they have": func(w *world) {
			for _, b := range []lab.Binding{withdrawn, renamed} {
				w.request(b.Claim, "3Gi")
				w.awaitCapacity(b, "3Gi")
			}
			w.awaitTuned(withdrawn, "silver", "500", nil)
			w.awaitTuned(renamed, "gold", "3000", nil)
		},
	})
	w.run("recover", recoverKeepsLaterChanges)
	w.run("built-in roles", builtInRolesCoverSnapshots)
	t.Run("role", func(t *testing.T) { mappedClassesNeedOnlyARole(idleWorld(t, underRole, host)) })
	t.Run("vCluster's copies", func(t *testing.T) { vclustersCopiesFollowTheHostAgain(idleWorld(t, plain, host)) })
}

func recoverKeepsLaterChanges(w *world) {
	b := w.bindWithData("later", manifest.OfClass(lab.DefaultClass))
	w.retune(b, "fast")
	w.awaitTuned(b, "fast", "3000", nil)
	w.stop()
	w.forget(b.Claim, b.Volume)
	w.volbridge("recover", "--yes")
	w.startWith(settingsFile(optionalCatalogues))

	again := w.awaitBack(b)
	w.must(same("the class", again.Claim.Spec.VolumeAttributesClassName, new("fast")))
	w.awaitTuned(again, "fast", "3000", nil)
}

func mappedClassesNeedOnlyARole(w *world) {
	w.startWith(settingsFile(optionalCatalogues))
	w.awaitOffered(lab.DefaultClass)
	archive, fast := snapshotClassNamed("archive"), attributesClassNamed("fast")
	w.tenant.awaitExists(archive)
	w.tenant.awaitExists(fast)
	b := w.bind("data", manifest.OfClass(lab.DefaultClass), tuned("fast"))
	w.must(errors.Join(
		same("stand-ins", []string{archive.Labels[standInLabel], fast.Labels[standInLabel]}, []string{"true", "true"}),
		same("the snapshot class's driver", archive.Driver, b.Volume.Spec.CSI.Driver),
		same("the class on the host", b.HostClaim.Spec.VolumeAttributesClassName, new("gold")),
	))
	w.awaitHeldBack("selected", "sync.fromHost.volumeAttributesClasses", manifest.OfClass(lab.DefaultClass), tuned("bronze"))
}

func attributesClassNamed(name string) *storagev1.VolumeAttributesClass {
	return &storagev1.VolumeAttributesClass{ObjectMeta: metav1.ObjectMeta{Name: name}}
}
