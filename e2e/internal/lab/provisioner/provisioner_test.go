package provisioner_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// With no syncer in between, this tells a fault of the lab from a fault of the product.
func TestLifeOfADisk(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx := t.Context()
	l, err := lab.New()
	must(err)
	t.Cleanup(func() { must(l.Close()) })
	host, err := l.StartHost(ctx, lab.HostOptions{})
	must(err)
	await := func(what string, claim *corev1.PersistentVolumeClaim, holds func() bool) {
		t.Helper()
		must(lab.Eventually(ctx, time.Minute, func(ctx context.Context) error {
			if err := host.Refresh(ctx, claim); err != nil || !holds() {
				return errors.Join(err, fmt.Errorf("%s is not %s: %+v", claim.Name, what, claim.Status))
			}
			return nil
		}))
	}

	claim := manifest.Claim("default", "data", manifest.OfClass(lab.LocalClass), manifest.OfSize("100Mi"), manifest.OnNode(provisioner.FullNode))
	change := func(option manifest.ClaimOption) { must(host.Edit(ctx, claim, func() { option(claim) })) }
	must(host.Create(ctx, claim))
	await("withdrawn from the full node", claim, func() bool { return claim.Annotations[manifest.SelectedNodeAnnotation] == "" })

	change(manifest.OnNode("node-a"))
	await("rounded up", claim, func() bool { return claim.Status.Capacity.Storage().String() == "1Gi" })
	must(host.Disks.WriteFile(claim.Spec.VolumeName, "file", "text"))

	change(manifest.OfSize("200Gi"))
	await("failing to grow", claim, func() bool { return len(manifest.Conditions(claim)) > 0 })
	change(manifest.OfSize("2Gi"))
	await("grown", claim, func() bool { return claim.Status.Capacity.Storage().String() == "2Gi" })

	clone := manifest.Claim("default", "clone", manifest.OfSize("2Gi"))
	clone.Spec.DataSource = &corev1.TypedLocalObjectReference{Kind: "PersistentVolumeClaim", Name: claim.Name}
	must(host.Create(ctx, clone))
	await("Bound", clone, func() bool { return clone.Status.Phase == corev1.ClaimBound })

	must(host.Client.Delete(ctx, claim))
	await("outliving its source's disk", clone, func() bool { return !host.Disks.Exists(claim.Spec.VolumeName) })
	if text, err := host.Disks.ReadFile(clone.Spec.VolumeName, "file"); text != "text" {
		t.Errorf("the clone's file says %q: %v", text, err)
	}

	must(host.EnableSnapshots(ctx))
	must(host.Disks.FailSnapshots(clone.Spec.VolumeName, "no room"))
	snapshot := manifest.Snapshot("default", "nightly", clone.Name)
	must(host.Create(ctx, snapshot))
	await("refusing a snapshot", clone, func() bool {
		return host.Refresh(ctx, snapshot) == nil && snapshot.Status != nil && snapshot.Status.Error != nil && *snapshot.Status.Error.Message == "no room"
	})
	must(host.Disks.ResumeSnapshots(clone.Spec.VolumeName))
	await("in a snapshot", clone, func() bool { return host.Refresh(ctx, snapshot) == nil && *snapshot.Status.ReadyToUse })
	must(host.Disks.WriteFile(clone.Spec.VolumeName, "file", "changed"))
	restored := manifest.Claim("default", "restored", manifest.OfSize("2Gi"), manifest.RestoredFrom(snapshot.Name))
	must(host.Create(ctx, restored))
	await("Bound", restored, func() bool { return restored.Status.Phase == corev1.ClaimBound })

	must(host.Client.Delete(ctx, snapshot))
	await("outliving its snapshot", restored, func() bool { return !host.Disks.SnapshotExists(*snapshot.Status.BoundVolumeSnapshotContentName) })
	if text, err := host.Disks.ReadFile(restored.Spec.VolumeName, "file"); text != "text" {
		t.Errorf("the restored file says %q: %v", text, err)
	}
}
