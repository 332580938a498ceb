package e2e

import (
	"context"
	"errors"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
	"github.com/volbridge/volbridge/translate"
)

// takeOnHost gives someone else on the host a claim and a ready snapshot of it, under the host names of the tenant's.
func (w *world) takeOnHost(claim, snapshot string) taken {
	w.t.Helper()
	source := w.syncer.HostClaim(manifest.Claim(w.namespace, claim))
	w.bindOnHost(manifest.Claim(source.Namespace, source.Name))
	name := w.hostSnapshot(manifest.Snapshot(w.namespace, snapshot, claim)).Name
	s := taken{hostSnapshot: manifest.Snapshot(source.Namespace, name, source.Name)}
	w.host.create(s.hostSnapshot)
	w.await(func(ctx context.Context) (err error) {
		s.hostContent, err = w.host.readyContent(ctx, s.hostSnapshot)
		return err
	})
	return s
}

// This is how a snapshot is imported on an ordinary cluster.
func tenantMadeContentIsRefused(w *world) {
	foreign := w.takeOnHost("theirs", "theirs")
	content := contentNamed(w.unique("imported"))
	content.Spec = snapshotv1.VolumeSnapshotContentSpec{
		Driver:            provisioner.Name,
		DeletionPolicy:    snapshotv1.VolumeSnapshotContentRetain,
		Source:            snapshotv1.VolumeSnapshotContentSource{SnapshotHandle: foreign.hostContent.Status.SnapshotHandle},
		VolumeSnapshotRef: corev1.ObjectReference{Namespace: w.namespace, Name: "imported"},
	}
	snapshot := manifest.Snapshot(w.namespace, "imported", "")
	snapshot.Spec.Source = snapshotv1.VolumeSnapshotSource{VolumeSnapshotContentName: &content.Name}
	w.tenant.create(content, snapshot)
	claim := w.claim("restored", manifest.RestoredFrom("imported"))

	w.awaitWarned(content, "")
	w.awaitWarned(snapshot, "")
	w.awaitProblem(claim, "imported")
	w.stays(w.pending(claim), w.unready(snapshot), w.tenant.kept(content), w.onHost(foreign),
		w.host.absent(w.hostSnapshot(snapshot), w.syncer.HostClaim(claim)),
		func(ctx context.Context) error {
			var contents snapshotv1.VolumeSnapshotContentList
			errs := []error{w.host.Client.List(ctx, &contents)}
			for _, onHost := range contents.Items {
				errs = append(errs, same("the handle that "+onHost.Name+" imports", onHost.Spec.Source.SnapshotHandle, nil))
			}
			return errors.Join(errs...)
		})
}

func foreignClaimAndSnapshotAreOutOfReach(w *world) {
	foreign := w.takeOnHost("theirs", "nightly")
	w.claim("theirs")
	w.bind("ours")
	ofTheirClaim, ofTheirName := w.snapshot("peek", "theirs"), w.snapshot("nightly", "ours")
	restored := w.claim("restored", manifest.RestoredFrom("nightly"))

	w.awaitWarned(ofTheirClaim, "theirs")
	w.awaitWarned(ofTheirName, foreign.hostSnapshot.Name)
	w.awaitProblem(restored, "nightly")
	w.stays(w.unready(ofTheirClaim), w.unready(ofTheirName), w.pending(restored),
		w.host.absent(w.hostSnapshot(ofTheirClaim), w.syncer.HostClaim(restored)))

	w.discard(restored, ofTheirClaim, ofTheirName)
	w.must(w.onHost(foreign)(w.t.Context()))
	for _, write := range w.writes().host {
		if write.Name == foreign.hostSnapshot.Name {
			w.t.Errorf("the syncer wrote to a snapshot that is not its own: %s", write)
		}
	}
}

// The neighbour's snapshot has a record, and a handle of the same form as the tenant's own.
func foreignHandlesAreRefused(w *world) {
	own := w.take("own", w.bind("data"), lab.DefaultSnapshotClass)
	theirs := w.takeOnHost("theirs", "theirs")
	neighbour := translate.NewTranslator(translate.Tenant{Name: "neighbour", HostNamespace: w.syncer.HostNamespace, Naming: config.NamingSame})
	w.host.edit(theirs.hostSnapshot, func() {
		neighbour.Store(theirs.hostSnapshot, translate.Record{Identity: translate.IdentityOf(theirs.hostSnapshot), Snapshot: &theirs.hostSnapshot.Spec})
	})
	w.must(same("the form of a handle", translate.SnapshotHandle(own.hostSnapshot), *own.content.Status.SnapshotHandle))
	w.refusesHandle("neighbours", new(translate.SnapshotHandle(theirs.hostSnapshot)), theirs)
	w.refusesHandle("made-up", new(*own.content.Status.SnapshotHandle+"0"), own)
	w.refusesHandle("drivers", own.hostContent.Status.SnapshotHandle, own)
}
