package e2e

import (
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/chaos"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestLong_OldHostServesANewTenant(t *testing.T) {
	t.Parallel()
	dir, err := lab.OldBinDir()
	checker{t}.must(err)
	idleWorld(t, volumeSync, privateHostWith(t, lab.HostOptions{BinDir: dir})).worksAcrossVersions()
}

func TestLong_NewHostServesAnOldTenant(t *testing.T) {
	inParallel(t, []setup{volumeSync | oldTenant, volumeSync | withBinder | oldTenant}, idleOnSharedHost, (*world).worksAcrossVersions)
}

func (w *world) worksAcrossVersions() {
	// There is no default class yet, and the old release does not let a claim be given one later.
	early := w.claim("early")
	w.startWith(trustedWithDrivers)
	w.awaitOffered(hostClasses()...)
	w.discard(w.awaitBound(early).Claim)
	w.endure(w.newWorkload(), []chaos.Fault{{Name: "no fault again"}})

	w.makeFieldsThatOneSideDrops()
	settled := w.awaitQuiet()
	w.must(w.syncer.Kill())
	w.startWith(trustedWithDrivers)
	w.must(same("writes after a restart", w.awaitQuiet().since(settled), nil))
}

func (w *world) makeFieldsThatOneSideDrops() {
	w.t.Helper()
	// The old release drops nodeExpandSecretRef, as it does every volume's lastPhaseTransitionTime.
	volume := manifest.CSIVolume(w.unique("disk"), w.unique("manual"), provisioner.Name, w.unique("disk"))
	volume.Spec.CSI.NodeExpandSecretRef = &corev1.SecretReference{Namespace: w.namespace, Name: "storage"}
	w.tenant.create(volume)
	static := w.bind("static", manifest.Naming(volume))

	// A failed resize leaves allocatedResources and allocatedResourceStatuses, where the host knows them.
	stuck := w.bind("stuck")
	w.request(stuck.Claim, "200Gi")
	w.awaitProblem(stuck.Claim, provisioner.TooLargeMessage)
	// The host's Normal events cross some seconds later, and only then is there nothing left to write.
	w.tenant.awaitReasons(stuck.Claim, "VolumeResizeFailed", "ExternalExpanding")
	w.must(errors.Join(
		same("the host's volume has nodeExpandSecretRef", static.HostVolume.Spec.CSI.NodeExpandSecretRef != nil, false),
		same("the tenant is new", static.Volume.Status.LastPhaseTransitionTime != nil, !w.setup.has(oldTenant)),
		same("the host is new", static.HostVolume.Status.LastPhaseTransitionTime != nil, w.setup.has(oldTenant)),
	))
}
