package e2e

import (
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const volumeSyncSetting = "sync.toHost.persistentVolumes"

func TestStaticManifestsBindInAnyOrder(t *testing.T) {
	t.Parallel()
	for _, order := range []string{
		"class,volume,claim", "class,claim,volume", "volume,class,claim",
		"volume,claim,class", "claim,class,volume", "claim,volume,class",
	} {
		t.Run(order, func(t *testing.T) {
			inShared(t, makingVolumes(), func(w *world) {
				class, volume, claim := w.staticManifests()
				objects := map[string]client.Object{"class": class, "volume": volume, "claim": claim}
				for kind := range strings.SplitSeq(order, ",") {
					w.tenant.create(objects[kind])
					w.catchUp()
				}

				onHost := w.awaitBound(claim).HostVolume
				w.must(errors.Join(
					same("the host volume's name", onHost.Name, w.syncer.PrivateName(volume.Name)),
					same("its source", onHost.Spec.PersistentVolumeSource, volume.Spec.PersistentVolumeSource),
					same("its capacity", onHost.Spec.Capacity, manifest.Storage("3Gi")),
					same("its access modes", onHost.Spec.AccessModes, volume.Spec.AccessModes),
					same("its reclaim policy", onHost.Spec.PersistentVolumeReclaimPolicy, corev1.PersistentVolumeReclaimRetain),
				))
				w.host.awaitExists(classNamed(w.syncer.PrivateName(class.Name)))
			})
		})
	}
}

func TestStaticClaimWaitsForVolumeSync(t *testing.T) {
	inPrivate(t, seeingVolumes(), func(w *world) {
		class, volume, claim := w.staticManifests()
		w.tenant.create(class, volume, claim)

		w.awaitProblem(claim, volumeSyncSetting)
		w.stays(w.host.absent(volumeNamed(volume.Name), volumeNamed(w.syncer.PrivateName(volume.Name))), w.tenant.kept(volume))
		if !w.setup.has(withBinder) {
			w.must(w.pending(claim)(w.t.Context()))
		}

		// The step that the event names must mend it.
		w.stop()
		w.startWith(volumeSync.settings())
		w.awaitBound(claim)
	})
}

func TestStaticClaimUnderARoleNamesTheSetting(t *testing.T) {
	inShared(t, []setup{underRole}, func(w *world) {
		class, volume, claim := w.staticManifests()
		w.tenant.create(class, volume, claim)
		w.awaitProblem(claim, volumeSyncSetting)
		w.stays(w.pending(claim), w.tenant.kept(volume))
	})
}

func TestNoVolumeIsMadeUp(t *testing.T) {
	inShared(t, core(volumeSync), func(w *world) {
		missing := w.staticVolume("missing", "")
		claim := w.claim("data", manifest.Naming(missing))
		w.awaitProblem(claim, missing.Name)
		w.stays(w.pending(claim), w.tenant.absent(missing))
	})
}

func TestStaticClaimGetsTheRightVolume(t *testing.T) {
	type volume = corev1.PersistentVolume
	type claim = corev1.PersistentVolumeClaim
	// Left alone, a claim takes the decoy: it is the smallest volume that fits.
	ways := map[string]func(c *claim, wanted, decoy *volume){
		"name": func(c *claim, wanted, _ *volume) { c.Spec.VolumeName = wanted.Name },
		"selector": func(c *claim, wanted, _ *volume) {
			wanted.Labels = map[string]string{"disk": "wanted"}
			c.Spec.Selector = &metav1.LabelSelector{MatchLabels: wanted.Labels}
		},
		"claimRef": func(c *claim, wanted, _ *volume) {
			wanted.Spec.ClaimRef = &corev1.ObjectReference{Namespace: c.Namespace, Name: c.Name}
		},
		"smallest fit": func(_ *claim, _, decoy *volume) { decoy.Spec.Capacity = manifest.Storage("9Gi") },
		"size":         func(_ *claim, _, decoy *volume) { decoy.Spec.Capacity = manifest.Storage("1Gi") },
		"access mode": func(_ *claim, _, decoy *volume) {
			decoy.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
		},
	}
	t.Parallel()
	for way, arrange := range ways {
		t.Run(way, func(t *testing.T) {
			inShared(t, makingVolumes(), func(w *world) {
				modes := []storagev1.VolumeBindingMode{storagev1.VolumeBindingImmediate}
				if way == "name" || way == "claimRef" {
					modes = append(modes, storagev1.VolumeBindingWaitForFirstConsumer) // These leave a scheduler no choice.
				}
				for _, mode := range modes {
					name := strings.ToLower(string(mode))
					class := manifest.StaticClass(w.unique(name))
					class.VolumeBindingMode = &mode
					wanted, decoy := w.staticVolume("wanted-"+name, class.Name), w.staticVolume("decoy-"+name, class.Name)
					c := manifest.Claim(w.namespace, name, manifest.Fitting(decoy))
					wanted.Spec.Capacity = manifest.Storage("5Gi")
					arrange(c, wanted, decoy)

					// A binder may be behind on volumes when it sees the claim, and must not know of the decoy alone.
					w.tenant.create(class, wanted)
					w.awaitExported(wanted)
					w.tenant.create(decoy)
					w.awaitExported(decoy)
					w.tenant.create(c)

					b := w.awaitBound(c)
					w.must(errors.Join(
						same("the volume", b.Volume.Name, wanted.Name),
						same("the claim's capacity", b.Claim.Status.Capacity, wanted.Spec.Capacity),
					))
					w.tenant.awaitPhase(decoy, corev1.VolumeAvailable)
				}
			})
		})
	}
}

func TestUnusedVolumeComesAndGoes(t *testing.T) {
	inShared(t, makingVolumes(), func(w *world) {
		volume := w.staticVolume("disk", w.staticClass().Name)
		w.tenant.create(volume)
		onHost := w.awaitExported(volume)

		w.discard(volume)
		w.host.awaitGone(onHost)
	})
}

func TestVolumeOutsideThePolicyStaysInTheTenant(t *testing.T) {
	inShared(t, makingVolumes(), func(w *world) {
		const setting = "policy.allowedHostPaths"
		// It begins with the allowed path, but is not inside it.
		volume := manifest.HostPathVolume(w.unique("disk"), w.staticClass().Name, manifest.AllowedPath+"base")
		w.tenant.create(volume)

		w.tenant.awaitEvent(volume, corev1.EventTypeWarning, setting)
		w.stays(w.host.absent(volumeNamed(w.syncer.PrivateName(volume.Name))))

		w.discard(volume)
	})
}
