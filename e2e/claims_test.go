package e2e

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestClaimBindsAndLeavesNothing(t *testing.T) {
	inShared(t, core(sameNames, volumeSync), func(w *world) {
		b := w.bind("data")
		w.must(errors.Join(
			same("the host claim's class", b.HostClaim.Spec.StorageClassName, new(lab.DefaultClass)),
			same("the host claim's owners", b.HostClaim.OwnerReferences, nil),
			same("the host claim has a record", metav1.HasAnnotation(b.HostClaim.ObjectMeta, recordAnnotation), true),
			same("the claim has our finalizer", slices.Contains(b.Claim.Finalizers, syncFinalizer), true),
			same("the claim's capacity", b.Claim.Status.Capacity, manifest.Storage("1Gi")),
			same("the volume's name", b.Volume.Name, b.HostVolume.Name),
			same("the disk exists", w.disks.Exists(b.HostVolume.Name), true),
		))

		w.tenant.remove(b.Claim)
		w.awaitNothingLeft(b)
	})
}

func TestBindingKeepsWhoAppliedWhichField(t *testing.T) {
	inShared(t, []setup{plain}, func(w *world) {
		apply := func(labels map[string]string) {
			claim := corev1ac.PersistentVolumeClaim("data", w.namespace).WithLabels(labels).WithSpec(corev1ac.PersistentVolumeClaimSpec().
				WithAccessModes(corev1.ReadWriteOnce).WithResources(corev1ac.VolumeResourceRequirements().WithRequests(manifest.Storage("1Gi"))))
			w.must(w.tenant.Client.Apply(w.t.Context(), claim, client.FieldOwner("gitops")))
		}
		claim := manifest.Claim(w.namespace, "data")
		apply(map[string]string{"tier": "gold"})
		w.await(w.tenant.inPhase(claim, corev1.ClaimBound))

		// The server prunes the label only if it still knows who applied it.
		apply(nil)
		w.tenant.awaitState(claim, func() error {
			return errors.Join(same("the label", claim.Labels["tier"], ""), same("our finalizer", slices.Contains(claim.Finalizers, syncFinalizer), true))
		})
	})
}

func TestEveryAccessModeCrosses(t *testing.T) {
	inShared(t, []setup{withBinder, underRole}, func(w *world) {
		for i, modes := range [][]corev1.PersistentVolumeAccessMode{
			{corev1.ReadWriteOnce},
			{corev1.ReadOnlyMany},
			{corev1.ReadWriteMany},
			{corev1.ReadWriteOncePod},
			{corev1.ReadWriteOnce, corev1.ReadOnlyMany},
		} {
			b := w.bind("data-"+strconv.Itoa(i), manifest.WithAccess(modes...))
			w.must(errors.Join(
				same("the host claim's modes", b.HostClaim.Spec.AccessModes, modes),
				same("the volume's modes", b.Volume.Spec.AccessModes, modes),
				same("the modes in the claim's status", b.Claim.Status.AccessModes, modes),
			))
		}
	})
}

func TestBlockModeCrosses(t *testing.T) {
	inShared(t, []setup{withBinder, underRole}, func(w *world) {
		block := new(corev1.PersistentVolumeBlock)
		b := w.bind("raw", func(claim *corev1.PersistentVolumeClaim) { claim.Spec.VolumeMode = block })
		w.must(errors.Join(
			same("the host volume's mode", b.HostVolume.Spec.VolumeMode, block),
			same("the volume's mode", b.Volume.Spec.VolumeMode, block),
		))
	})
}

func TestUsersMetadataCrossesFromTheStart(t *testing.T) {
	inShared(t, []setup{plain}, func(w *world) {
		const label, note = "example.com/Tier", "example.com/iops"
		const helm, argo, flux = "meta.helm.sh/release-name", "argocd.argoproj.io/tracking-id", "kustomize.toolkit.fluxcd.io/name"
		history := w.host.recordClaims(w.syncer.HostNamespace)
		b := w.bind("data", func(claim *corev1.PersistentVolumeClaim) {
			claim.Labels = map[string]string{label: "gold", flux: "shop"}
			claim.Annotations = map[string]string{note: "3000", helm: "shop", argo: "shop"}
		})

		versions := history.through(b.HostClaim)
		created := versions[slices.IndexFunc(versions, func(v *corev1.PersistentVolumeClaim) bool { return v.UID == b.HostClaim.UID })]
		w.must(errors.Join(
			same("the label", created.Labels[label], "gold"),
			same("the annotation", created.Annotations[note], "3000"),
			same("GitOps marks", b.HostClaim.Labels[flux]+b.HostClaim.Annotations[helm]+b.HostClaim.Annotations[argo], ""),
		))

		w.tenant.edit(b.Claim, func() {
			b.Claim.Labels[label] = "silver"
			delete(b.Claim.Annotations, note)
		})
		w.host.awaitState(b.HostClaim, func() error {
			return errors.Join(same("label", b.HostClaim.Labels[label], "silver"), same("annotation", b.HostClaim.Annotations[note], ""))
		})
	})
}

func TestRoleNeedsNoSettings(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, underRole, theSuite.host)
	w.startWith("")
	b := w.bind("data")
	w.tenant.remove(b.Claim)
	w.awaitNothingLeft(b)
}

// Terraform plans a change for each label and annotation that is neither its own nor Kubernetes'.
func TestDynamicClaimCarriesNoMarkOfOurs(t *testing.T) {
	inShared(t, core(), func(w *world) {
		b := w.bind("data")
		unmarked := func() error {
			keys := slices.Concat(slices.Collect(maps.Keys(b.Claim.Labels)), slices.Collect(maps.Keys(b.Claim.Annotations)))
			return same("its marks", slices.DeleteFunc(keys, func(key string) bool { return strings.Contains(key, "kubernetes.io/") }), nil)
		}
		w.must(unmarked())

		w.request(b.Claim, "3Gi")
		w.awaitCapacity(b, "3Gi")
		w.tenant.awaitState(b.Claim, unmarked)
	})
}
