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

func TestOperatorsConditionOutlastsAResize(t *testing.T) {
	inShared(t, []setup{plain}, func(w *world) {
		b := w.bind("data", manifest.OfClass(lab.DefaultClass))
		checked := corev1.PersistentVolumeClaimCondition{Type: "example.com/Checked", Status: corev1.ConditionTrue, Reason: "Scrubbed"}
		w.tenant.editStatus(b.Claim, func() { b.Claim.Status.Conditions = append(b.Claim.Status.Conditions, checked) })

		w.request(b.Claim, "2Gi")
		w.tenant.awaitState(b.Claim, func() error {
			return errors.Join(
				same("capacity", b.Claim.Status.Capacity, manifest.Storage("2Gi")),
				same("conditions", manifest.Conditions(b.Claim), []corev1.PersistentVolumeClaimCondition{checked}),
			)
		})
	})
}
