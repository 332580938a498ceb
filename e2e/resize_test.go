package e2e

import (
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestClaimGrowsInPlace(t *testing.T) {
	inShared(t, core(sameNames, volumeSync), func(w *world) {
		b := w.bindWithData("data", manifest.OfClass(lab.DefaultClass))

		w.request(b.Claim, "2Gi")
		w.awaitCapacity(b, "2Gi")
		w.must(w.hasData(b, b)(w.t.Context()))
	})
}

func TestRequestIsLoweredAfterFailedResize(t *testing.T) {
	inShared(t, core(), func(w *world) {
		b := w.bind("data", manifest.OfClass(lab.DefaultClass))
		claim := b.Claim

		w.request(claim, "200Gi")
		w.tenant.awaitState(claim, func() error {
			failure := condition(claim, corev1.PersistentVolumeClaimControllerResizeError)
			if failure == nil {
				return errors.New("the host's resize error is not among the conditions")
			}
			return errors.Join(
				same("the error", failure.Message, provisioner.TooLargeMessage),
				same("capacity", claim.Status.Capacity, manifest.Storage("1Gi")),
				same("allocated resources", claim.Status.AllocatedResources, manifest.Storage("200Gi")),
				same("resize status", claim.Status.AllocatedResourceStatuses[corev1.ResourceStorage],
					corev1.PersistentVolumeClaimControllerResizeInfeasible),
			)
		})
		w.tenant.awaitEvent(claim, corev1.EventTypeWarning, provisioner.TooLargeMessage)

		w.request(claim, "2Gi")
		w.awaitCapacity(b, "2Gi")
	})
}

func (w *world) request(claim *corev1.PersistentVolumeClaim, size string) {
	w.t.Helper()
	w.tenant.edit(claim, func() { manifest.OfSize(size)(claim) })
}

// awaitCapacity waits until a resize has ended, on the host claim that the binding began with.
func (w *world) awaitCapacity(b lab.Binding, size string) {
	w.t.Helper()
	want := manifest.Storage(size)
	w.tenant.awaitState(b.Claim, func() error {
		return errors.Join(
			same("capacity", b.Claim.Status.Capacity, want),
			same("conditions", b.Claim.Status.Conditions, nil),
			same("resize status", b.Claim.Status.AllocatedResourceStatuses, nil),
		)
	})
	w.tenant.awaitState(b.Volume, func() error { return same("capacity", b.Volume.Spec.Capacity, want) })
	w.host.awaitState(b.HostVolume, func() error { return same("capacity", b.HostVolume.Spec.Capacity, want) })
	w.must(w.stillBound(b)(w.t.Context()))
}
