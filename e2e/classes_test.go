package e2e

import (
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// Class sync is on in both directions, where a copy could be mistaken for an original.
func TestOfferedClassFollowsTheHost(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, volumeSync, privateHost(t))
	w.start()
	offered := classNamed("fast")
	awaitLike := func(original *storagev1.StorageClass) {
		t.Helper()
		w.tenant.awaitState(offered, func() error {
			return errors.Join(
				same("reclaim policy", offered.ReclaimPolicy, original.ReclaimPolicy),
				same("binding mode", offered.VolumeBindingMode, original.VolumeBindingMode),
				same("expansion", offered.AllowVolumeExpansion, original.AllowVolumeExpansion),
				same("label", offered.Labels["tier"], original.Labels["tier"]),
			)
		})
	}

	original := manifest.Class("fast", provisioner.Name)
	w.host.create(original)
	awaitLike(original)

	w.host.edit(original, func() {
		original.AllowVolumeExpansion = new(false)
		original.Labels = map[string]string{"tier": "gold"}
	})
	awaitLike(original)

	// Frozen fields change only with a new class. With the syncer down, it never sees the gap.
	w.stop()
	w.host.remove(original)
	original = manifest.Class("fast", provisioner.Name)
	original.ReclaimPolicy = new(corev1.PersistentVolumeReclaimRetain)
	original.VolumeBindingMode = new(storagev1.VolumeBindingWaitForFirstConsumer)
	w.host.create(original)
	w.start()
	awaitLike(original)

	w.tenant.remove(offered)
	w.tenant.awaitState(offered, func() error { return same("being deleted", offered.DeletionTimestamp, nil) })
	w.stays(w.host.kept(original), w.host.absent(classNamed(w.syncer.PrivateName("fast"))))

	w.host.remove(original)
	w.tenant.awaitGone(offered)
}

func TestHostClassNeverDisplacesTheTenants(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, privateHost(t))
	older, newer := manifest.StaticClass(lab.RetainClass), manifest.StaticClass("fast")
	w.tenant.create(older, newer)
	w.start()

	rival := manifest.Class(newer.Name, provisioner.Name)
	w.host.create(rival)
	w.awaitOffered(lab.DefaultClass)
	w.stays(w.tenant.untouched(older), w.tenant.untouched(newer))

	w.host.remove(rival)
	w.stays(w.tenant.untouched(newer))

	// The name is free now.
	w.tenant.remove(older)
	w.tenant.awaitState(older, func() error {
		return same("reclaim policy", older.ReclaimPolicy, new(corev1.PersistentVolumeReclaimRetain))
	})
}

func TestTenantsClassReachesTheHostPrivately(t *testing.T) {
	inPrivate(t, makingVolumes(), func(w *world) {
		w.stop()
		w.startWith(trustedWithDrivers)
		class := manifest.Class(w.unique("gold"), provisioner.Name)
		class.MountOptions = []string{"noatime"}
		w.tenant.create(class)
		onHost := classNamed(w.syncer.PrivateName(class.Name))

		b := w.bind("data", manifest.OfClass(class.Name))
		w.must(errors.Join(
			same("the host claim's class", b.HostClaim.Spec.StorageClassName, &onHost.Name),
			same("the host volume's mount options", b.HostVolume.Spec.MountOptions, class.MountOptions),
			same("the volume's class", b.Volume.Spec.StorageClassName, class.Name),
		))

		neighbour := sharedWorld(w.t, plain)
		neighbour.stays(w.tenant.absent(onHost), neighbour.tenant.absent(onHost, class))

		w.tenant.edit(class, func() { class.AllowVolumeExpansion = new(false) })
		w.host.awaitState(onHost, func() error { return same("expansion", onHost.AllowVolumeExpansion, new(false)) })

		w.tenant.remove(b.Claim)
		w.awaitNothingLeft(b)
		w.discard(class)
		w.host.awaitGone(onHost)
	})
}

func TestClassOutsideThePolicyStaysInTheTenant(t *testing.T) {
	inShared(t, []setup{volumeSync}, func(w *world) {
		class := manifest.Class(w.unique("other"), "other.example.com")
		w.tenant.create(class)
		w.tenant.awaitEvent(class, corev1.EventTypeWarning, "policy.allowedProvisioners")
		w.stays(w.host.absent(classNamed(w.syncer.PrivateName(class.Name))))
	})
}

func TestUnreadableClassHasAStandIn(t *testing.T) {
	inShared(t, []setup{underRole}, func(w *world) {
		class := classNamed(lab.DefaultClass)
		w.tenant.awaitExists(class)
		w.must(errors.Join(
			same("stand-in label", class.Labels[standInLabel], "true"),
			same("expansion", class.AllowVolumeExpansion, new(true)),
		))
	})
}
