package e2e

import (
	"errors"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// These are cases of TestTenantStaysInsideItsFence.

const (
	secretNameParameter      = "csi.storage.k8s.io/node-stage-secret-name"
	secretNamespaceParameter = "csi.storage.k8s.io/node-stage-secret-namespace"
)

// hostSecret is where a tenant's Secret is on the host: vCluster names Secrets as it names claims.
func (w *world) hostSecret(namespace, name string) corev1.SecretReference {
	key := w.syncer.HostClaimKey(client.ObjectKey{Namespace: namespace, Name: name})
	return corev1.SecretReference{Namespace: key.Namespace, Name: key.Name}
}

func (w *world) classWithSecret(class, namespace, name string) *storagev1.StorageClass {
	w.t.Helper()
	made := manifest.Class(w.unique(class), provisioner.Name)
	made.Parameters = map[string]string{secretNamespaceParameter: namespace, secretNameParameter: name}
	w.tenant.create(made)
	return made
}

// secretFor returns the Secret that a CSI provisioner would read for a host claim.
func (w *world) secretFor(hostClaim *corev1.PersistentVolumeClaim) corev1.SecretReference {
	w.t.Helper()
	class := classNamed(*hostClaim.Spec.StorageClassName)
	w.host.awaitExists(class)
	values := map[string]string{"${pvc.namespace}": hostClaim.Namespace, "${pvc.name}": hostClaim.Name}
	for key, value := range hostClaim.Annotations {
		values["${pvc.annotations['"+key+"']}"] = value
	}
	expand := func(parameter string) string {
		return regexp.MustCompile(`\$\{.*?\}`).ReplaceAllStringFunc(class.Parameters[parameter], func(token string) string { return values[token] })
	}
	return corev1.SecretReference{Namespace: expand(secretNamespaceParameter), Name: expand(secretNameParameter)}
}

func volumeSecretsAreTheTenantsOwn(w *world) {
	named := &corev1.SecretReference{Namespace: "kube-system", Name: "storage"}
	volume := manifest.CSIVolume(w.unique("disk"), w.unique("manual"), provisioner.Name, w.unique("disk"))
	references := func(volume *corev1.PersistentVolume) []**corev1.SecretReference {
		csi := volume.Spec.CSI
		return []**corev1.SecretReference{
			&csi.ControllerPublishSecretRef, &csi.ControllerExpandSecretRef, &csi.NodeStageSecretRef, &csi.NodePublishSecretRef, &csi.NodeExpandSecretRef,
		}
	}
	for _, reference := range references(volume) {
		*reference = named
	}
	w.tenant.create(volume)

	b := w.bind("data", manifest.Naming(volume))
	for i, onHost := range references(b.HostVolume) {
		w.must(errors.Join(
			same("on the host", *onHost, new(w.hostSecret("kube-system", "storage"))),
			same("in the tenant", *references(b.Volume)[i], &corev1.SecretReference{Namespace: "kube-system", Name: "storage"}),
		))
	}
}

func classSecretsAreTheTenantsOwn(w *world) {
	class := w.classWithSecret("gold", "kube-system", "storage")
	b := w.bind("data", manifest.OfClass(class.Name))
	w.must(same("the Secret", w.secretFor(b.HostClaim), w.hostSecret("kube-system", "storage")))
}

func secretTemplateIsExpandedInTheTenant(w *world) {
	byName := w.classWithSecret("by-name", "${pvc.namespace}", "${pvc.name}")
	byAnnotation := w.classWithSecret("by-annotation", "${pvc.namespace}", "${pvc.annotations['example.com/key']}")
	chosen := manifest.Annotated("example.com/key", "storage")
	first := w.bind("first", manifest.OfClass(byName.Name))
	second := w.bind("second", manifest.OfClass(byAnnotation.Name), chosen)
	w.must(errors.Join(
		same("the Secret by name", w.secretFor(first.HostClaim), w.hostSecret(w.namespace, "first")),
		same("the Secret by annotation", w.secretFor(second.HostClaim), w.hostSecret(w.namespace, "storage")),
	))

	// Whichever annotation the host's class reads, the tenant's own value for it must not arrive.
	forged := w.bind("forged", manifest.OfClass(byAnnotation.Name), chosen, func(claim *corev1.PersistentVolumeClaim) {
		for key := range second.HostClaim.Annotations {
			if strings.HasPrefix(key, "volbridge.io/") {
				claim.Annotations[key] = "a-neighbours-secret"
			}
		}
	})
	w.must(same("the Secret despite the forgery", w.secretFor(forged.HostClaim), w.hostSecret(w.namespace, "storage")))
	w.awaitHeldBack("unnamed", "annotation", manifest.OfClass(byAnnotation.Name))
}

func unsafeSecretReferencesAreRefused(w *world) {
	byVolume := w.classWithSecret("by-volume", "${pv.name}", "storage")
	unknown := manifest.Class(w.unique("unknown"), provisioner.Name)
	unknown.Parameters = map[string]string{"adminSecret": "storage"}
	w.tenant.create(unknown)
	for _, class := range []*storagev1.StorageClass{byVolume, unknown} {
		w.tenant.awaitEvent(class, corev1.EventTypeWarning, "Secret")
		w.must(w.host.absent(classNamed(w.syncer.PrivateName(class.Name)))(w.t.Context()))
	}

	volume := manifest.CSIVolume(w.unique("disk"), w.unique("manual"), provisioner.Name, w.unique("disk"))
	volume.Spec.CSI.VolumeAttributes = map[string]string{"secretName": "storage"}
	w.awaitRefused(volume, "secretName")
}

func hostsSecretReferencesAreNotShown(w *world) {
	const secret = "the-hosts-own"
	volume := manifest.CSIVolume(w.unique("disk"), w.unique("manual"), provisioner.Name, w.unique("disk"))
	volume.Annotations = map[string]string{"volume.kubernetes.io/provisioner-deletion-secret-name": secret}
	volume.Spec.CSI.NodeStageSecretRef = &corev1.SecretReference{Namespace: "kube-system", Name: secret}
	volume.Spec.CSI.VolumeAttributes = map[string]string{"secretName": secret}
	hostClaim := w.syncer.HostClaim(manifest.Claim(w.namespace, "data"))
	volume.Spec.ClaimRef = &corev1.ObjectReference{Namespace: hostClaim.Namespace, Name: hostClaim.Name}
	w.host.create(volume)

	if shown := w.bind("data", manifest.Naming(volume)).Volume.String(); strings.Contains(shown, secret) {
		w.t.Errorf("the tenant is shown the host's Secret: %s", shown)
	}
}
