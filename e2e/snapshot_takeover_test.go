package e2e

import (
	"context"
	"errors"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// takeAsVCluster leaves a snapshot as vCluster 0.35 does: with the host's status and finalizers, and, if it syncs
// contents, a copy of the host's content under the host's name. The syncer must be stopped.
func (w *world) takeAsVCluster(name string, source lab.Binding, withContent bool) taken {
	w.t.Helper()
	s := taken{snapshot: w.snapshotOfClass(name, source.Claim.Name, lab.DefaultSnapshotClass)}
	key := w.syncer.HostClaimKey(client.ObjectKeyFromObject(s.snapshot))
	s.hostSnapshot = manifest.Snapshot(key.Namespace, key.Name, source.HostClaim.Name)
	s.hostSnapshot.Labels = map[string]string{vclusterMark + "managed-by": w.syncer.Name, vclusterMark + "namespace": w.namespace}
	s.hostSnapshot.Annotations = map[string]string{
		vclusterMark + "object-name": name, vclusterMark + "object-namespace": w.namespace, vclusterMark + "object-uid": string(s.snapshot.UID),
	}
	w.host.create(s.hostSnapshot)
	w.await(func(ctx context.Context) (err error) {
		s.hostContent, err = w.host.readyContent(ctx, s.hostSnapshot)
		return errors.Join(err, same("the host's finalizers", len(s.hostSnapshot.Finalizers), 2))
	})
	w.tenant.edit(s.snapshot, func() { s.snapshot.Finalizers = s.hostSnapshot.Finalizers })
	w.tenant.editStatus(s.snapshot, func() { s.snapshot.Status = s.hostSnapshot.Status })

	s.content = contentNamed("snapcontent-" + string(s.snapshot.UID))
	if withContent {
		s.content = &snapshotv1.VolumeSnapshotContent{Spec: s.hostContent.Spec, ObjectMeta: metav1.ObjectMeta{
			Name: s.hostContent.Name, Annotations: map[string]string{vclusterMark + "host-volumesnapshotcontent": s.hostContent.Name},
			Finalizers: append(s.hostContent.Finalizers, vclusterMark+"physical-volumesnapshotcontent-gc"),
		}}
		ref := &s.content.Spec.VolumeSnapshotRef
		ref.Namespace, ref.Name, ref.UID = w.namespace, name, s.snapshot.UID
		w.tenant.create(s.content)
		w.tenant.editStatus(s.content, func() { s.content.Status = s.hostContent.Status })
	}
	return s
}

func vclustersSnapshotsAreTakenOver(w *world, next func()) {
	source := w.bindWithData("data")
	next()
	plain, bare := w.takeAsVCluster("plain", source, true), w.takeAsVCluster("bare", source, false)
	hanging, kept := w.takeAsVCluster("hanging", source, true), w.takeAsVCluster("kept", source, true)
	w.overwrite(source)
	w.tenant.remove(hanging.snapshot)
	w.settingPolicy(kept.content, snapshotv1.VolumeSnapshotContentRetain)()
	next()

	w.awaitSnapshotGone(hanging)
	for _, s := range []taken{plain, bare} {
		w.host.awaitState(s.hostSnapshot, func() error { return same("vCluster's marks", len(vclusterMarksOn(s.hostSnapshot)), 0) })
		now := w.awaitTaken(s.snapshot)
		w.must(errors.Join(
			same("the content", now.content.Name, s.content.Name), same("its policy", now.content.Spec.DeletionPolicy, snapshotv1.VolumeSnapshotContentDelete),
			same("it has the driver's handle", *now.content.Status.SnapshotHandle == *s.hostContent.Status.SnapshotHandle, false),
		))
		w.restores("from-"+s.snapshot.Name, source, manifest.RestoredFrom(s.snapshot.Name))
		w.tenant.remove(s.snapshot)
		w.awaitSnapshotGone(s)
	}
	w.discard(kept.snapshot)
	w.must(errors.Join(w.onHost(kept)(w.t.Context()), w.tenant.kept(kept.content)(w.t.Context())))
}

// Velero ends a backup before the syncer has seen vCluster's snapshot, so only the deleted content says Retain.
// The finalizer of a third party lets the syncer get to the content first.
func vclustersDeletedContentStillSaysRetain(w *world, next func()) {
	const hold = "example.com/hold"
	source := w.bindWithData("data")
	next()
	s := w.takeAsVCluster("nightly", source, true)
	w.tenant.edit(s.snapshot, func() { controllerutil.AddFinalizer(s.snapshot, hold) })
	w.settingPolicy(s.content, snapshotv1.VolumeSnapshotContentRetain)()
	w.tenant.remove(s.content, s.snapshot)
	next()

	w.take("later", source, lab.DefaultSnapshotClass)
	w.tenant.edit(s.snapshot, func() { controllerutil.RemoveFinalizer(s.snapshot, hold) })
	w.tenant.awaitGone(s.snapshot, s.content)
	w.stays(w.onHost(s))
}
