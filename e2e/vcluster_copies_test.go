package e2e

import (
	"errors"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const takeoverSettings = `
sync:
  toHost:
    volumeSnapshots: {enabled: true}
  fromHost:
    storageClasses: {default: retained}
    csiDrivers: {enabled: true}
    csiNodes: {enabled: true}
    csiStorageCapacities: {enabled: true}`

// createAsVCluster leaves no mark but the field manager, which is the name of vCluster's binary.
func (s side) createAsVCluster(objects ...client.Object) {
	s.t.Helper()
	for _, object := range objects {
		s.must(s.Client.Create(s.t.Context(), object, client.FieldOwner("vcluster")))
	}
}

func vclustersCopiesFollowTheHostAgain(w *world) {
	ctx := w.t.Context()
	w.must(w.tenant.InstallSnapshotCRDs(ctx))
	w.await(w.tenant.ServesSnapshots)
	standard, local, snapshots := classNamed(lab.DefaultClass), classNamed(lab.LocalClass), snapshotClassNamed(lab.DefaultSnapshotClass)
	driver := &storagev1.CSIDriver{ObjectMeta: metav1.ObjectMeta{Name: provisioner.Name}, Spec: storagev1.CSIDriverSpec{StorageCapacity: new(true)}}
	node := &storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: "node-a"}}
	node.Spec.Drivers = []storagev1.CSINodeDriver{{Name: provisioner.Name, NodeID: "new"}}
	room := capacity("node-a", lab.DefaultClass, "10Gi")
	w.host.create(driver, node, room)
	w.must(errors.Join(w.host.Refresh(ctx, standard), w.host.Refresh(ctx, local), w.host.Refresh(ctx, snapshots)))

	// Each copy is of the host as it once was.
	standard, local, snapshots, driver, node, room = asNew(standard), asNew(local), asNew(snapshots), asNew(driver), asNew(node), asNew(room)
	for _, object := range []client.Object{standard, local, snapshots, driver, node, room} {
		object.SetManagedFields(nil)
	}
	standard.AllowVolumeExpansion, standard.Labels = new(false), map[string]string{"stale": "true"}
	snapshots.DeletionPolicy, driver.Spec.StorageCapacity, node.Spec.Drivers[0].NodeID = snapshotv1.VolumeSnapshotContentRetain, new(false), "old"
	room.Namespace, room.Name = metav1.NamespaceSystem, room.Name+"-x-"+room.Namespace
	gone := manifest.Class("gone", provisioner.Name)
	w.tenant.createAsVCluster(standard, gone, snapshots, driver, node, room)

	// The tenant's own: the very same as one of the host's, one from vCluster's values, and a copy that the tenant has changed.
	fromValues, edited := manifest.Class("from-values", provisioner.Name), manifest.SnapshotClass("hourly", provisioner.Name, snapshotv1.VolumeSnapshotContentDelete)
	fromValues.Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: "{}"}
	w.tenant.create(local)
	w.tenant.createAsVCluster(fromValues, edited)
	w.tenant.edit(edited, func() { edited.DeletionPolicy = snapshotv1.VolumeSnapshotContentRetain })

	w.startWith(settingsFile(takeoverSettings))
	w.tenant.awaitGone(gone, room)
	w.awaitCapacities("standard node-a 10Gi")
	w.tenant.awaitState(snapshots, func() error { return same("policy", snapshots.DeletionPolicy, snapshotv1.VolumeSnapshotContentDelete) })
	w.tenant.awaitState(driver, func() error { return same("storageCapacity", driver.Spec.StorageCapacity, new(true)) })
	w.tenant.awaitState(node, func() error { return same("node ID", node.Spec.Drivers[0].NodeID, "new") })
	followed := classNamed(standard.Name)
	w.tenant.awaitState(followed, func() error {
		return errors.Join(same("allows expansion", followed.AllowVolumeExpansion, new(true)), same("labels", followed.Labels, nil), same("UID", followed.UID, standard.UID))
	})
	w.await(w.tenant.defaultsTo(lab.RetainClass))
	w.stays(w.tenant.untouched(local), w.tenant.untouched(fromValues), w.tenant.untouched(edited), w.tenant.absent(snapshotRoles()...))
}
