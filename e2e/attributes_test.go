package e2e

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	storagev1beta1 "k8s.io/api/storage/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func (w *world) offerAttributesClasses() {
	w.t.Helper()
	for name, iops := range map[string]string{"silver": "500", "gold": "3000", "broken": "plenty"} {
		w.host.create(&storagev1.VolumeAttributesClass{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			DriverName: provisioner.Name,
			Parameters: map[string]string{provisioner.IOPSParameter: iops},
		})
	}
}

func attributesClassIsForwarded(w *world) {
	gold := metav1.ObjectMeta{Name: "gold"}
	if w.setup.has(betaAttributes) {
		offer := &storagev1beta1.VolumeAttributesClass{ObjectMeta: gold}
		w.tenant.awaitState(offer, func() error { return same("parameters", offer.Parameters[provisioner.IOPSParameter], "3000") })
		w.must(same("v1 is served", w.tenant.Client.List(w.t.Context(), &storagev1.VolumeAttributesClassList{}) == nil, false))
	} else {
		offer := &storagev1.VolumeAttributesClass{ObjectMeta: gold}
		w.tenant.awaitState(offer, func() error { return same("parameters", offer.Parameters[provisioner.IOPSParameter], "3000") })
	}

	b := w.bind("data", tuned("silver"))
	w.awaitTuned(b, "silver", "500", nil)

	w.retune(b, "broken")
	w.awaitTuned(b, "silver", "500", &corev1.ModifyVolumeStatus{TargetVolumeAttributesClassName: "broken", Status: corev1.PersistentVolumeClaimModifyVolumeInfeasible})
	w.tenant.awaitEvent(b.Claim, corev1.EventTypeWarning, provisioner.BadIOPSMessage)

	w.retune(b, "gold")
	w.awaitTuned(b, "gold", "3000", nil)
	w.awaitBound(b.Claim)
}

func tuned(class string) manifest.ClaimOption {
	return func(claim *corev1.PersistentVolumeClaim) { claim.Spec.VolumeAttributesClassName = &class }
}

func (w *world) retune(b lab.Binding, class string) {
	w.t.Helper()
	w.tenant.edit(b.Claim, func() { tuned(class)(b.Claim) })
}

// awaitTuned waits until the disk has the IOPS, and the tenant's claim and volume name the class.
func (w *world) awaitTuned(b lab.Binding, class, iops string, change *corev1.ModifyVolumeStatus) {
	w.t.Helper()
	w.await(func(ctx context.Context) error {
		onDisk, err := w.disks.IOPS(b.HostVolume.Name)
		return errors.Join(err, w.tenant.Refresh(ctx, b.Claim), w.tenant.Refresh(ctx, b.Volume),
			same("the disk's IOPS", onDisk, iops),
			same("the current class", b.Claim.Status.CurrentVolumeAttributesClassName, &class),
			same("the volume's class", b.Volume.Spec.VolumeAttributesClassName, &class),
			same("the change under way", b.Claim.Status.ModifyVolumeStatus, change),
		)
	})
}
