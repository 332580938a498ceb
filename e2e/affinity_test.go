package e2e

import (
	"context"
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// LINSTOR's affinity controller sets Retain on a PV, removes it, and creates it again as it was but for its nodes.
func TestHostVolumeIsCreatedAgainOnAnotherNode(t *testing.T) {
	t.Parallel()
	w := privateWorld(t, withBinder)
	recreate := func(w *world, affinity *corev1.VolumeNodeAffinity, whileGone func(lab.Binding)) {
		b := w.bindWithData("data", manifest.OfClass(lab.LocalClass), manifest.OnNode("node-a"))
		w.tenant.edit(b.Volume, func() { b.Volume.Labels["team"] = "shop" })
		again := asNew(b.HostVolume)
		again.Spec.NodeAffinity = affinity
		w.host.setReclaimPolicy(b.HostVolume, corev1.PersistentVolumeReclaimRetain)
		w.await(w.tenant.reclaims(b.Volume, corev1.PersistentVolumeReclaimRetain))
		w.host.remove(b.HostVolume)
		w.host.edit(b.HostVolume, func() { b.HostVolume.Finalizers = nil })
		whileGone(b)
		w.host.create(again)

		volume := volumeNamed(b.Volume.Name)
		w.await(func(ctx context.Context) error {
			volume = volumeNamed(b.Volume.Name)
			return errors.Join(w.tenant.Refresh(ctx, volume), same("the volume's nodes", volume.Spec.NodeAffinity, affinity))
		})
		now := w.awaitBound(b.Claim)
		w.must(errors.Join(
			same("the host's policy", now.HostVolume.Spec.PersistentVolumeReclaimPolicy, corev1.PersistentVolumeReclaimDelete),
			same("the user's label", now.Volume.Labels["team"], "shop"),
			w.tenant.kept(b.Claim)(t.Context()), w.hasData(now, b)(t.Context()),
		))
		w.tenant.remove(b.Claim)
		w.awaitNothingLeft(now)
	}
	w.each(map[string]func(*world){
		"at once":          func(w *world) { recreate(w, provisioner.NodeAffinity("node-b"), func(lab.Binding) {}) },
		"with no affinity": func(w *world) { recreate(w, nil, func(lab.Binding) {}) },
		"after the claim was Lost": func(w *world) {
			recreate(w, provisioner.NodeAffinity("node-b"), func(b lab.Binding) {
				w.await(w.tenant.inPhase(b.Claim, corev1.ClaimLost))
				w.catchUp()
			})
		},
	})
}
