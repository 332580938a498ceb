package translate

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/volbridge/volbridge/config"
)

const defaultKeyring = "/etc/ceph/keyring"

// namesSecret errs on the side of yes: drivers add keys of their own, so no list is complete.
func namesSecret(key string) bool {
	return strings.Contains(strings.ToLower(key), "secret")
}

func (t Translator) translatesSecrets() bool { return t.Naming != config.NamingSame }

// hostSecret returns where a tenant's Secret is on the host. A host namespace may be shared, and there a second "-x-"
// could begin a neighbour's name: Secret "key" in "ops-x-b" of tenant "a" is also "key" in "ops" of tenant "b-x-a".
func (t Translator) hostSecret(namespace, name string) (types.NamespacedName, error) {
	if t.Naming != config.NamingK3k && strings.Count(name+"-x-"+namespace+"-", "-x-") > 1 {
		return types.NamespacedName{}, unsafeSecret(fmt.Sprintf("Secret %s/%s has \"-x-\" in its name or namespace, and", namespace, name), "Give it a name and a namespace without that.")
	}
	return t.HostKey(types.NamespacedName{Namespace: namespace, Name: name}), nil
}

func unsafeSecret(what, remedy string) error {
	return &RefusalError{Cause: what + " cannot be translated to one of the virtual cluster's own Secrets on the host.", Remedy: remedy}
}

// translateVolumeSecrets points every reference in a source at the tenant's own Secret on the host.
func (t Translator) translateVolumeSecrets(s *corev1.PersistentVolumeSource) error {
	if err := refuseHostCredentials(s); err != nil || !t.translatesSecrets() {
		return err
	}
	refs, options := secretFields(s)
	for _, key := range slices.Sorted(maps.Keys(options)) {
		if namesSecret(key) {
			return unsafeSecret(fmt.Sprintf("The driver option %q", key), "Name the Secret in a secretRef field instead.")
		}
	}
	for _, ref := range refs {
		if ref.namespace == nil || *ref.namespace == "" {
			return unsafeSecret(fmt.Sprintf("The reference to Secret %q has no namespace, and", *ref.name), "Give it a namespace.")
		}
		key, err := t.hostSecret(*ref.namespace, *ref.name)
		if err != nil {
			return err
		}
		*ref.namespace, *ref.name = key.Namespace, key.Name
	}
	return nil
}

// refuseHostCredentials refuses the sources that take their credentials from somewhere other than a Secret.
func refuseHostCredentials(s *corev1.PersistentVolumeSource) error {
	switch {
	case s.CephFS != nil && (s.CephFS.SecretFile != "" || s.CephFS.SecretRef == nil):
		return unsafeSecret("A Ceph secret file on the node", "Set cephfs.secretRef, and no secretFile.")
	case s.RBD != nil && (s.RBD.Keyring != "" && s.RBD.Keyring != defaultKeyring || s.RBD.SecretRef == nil):
		return unsafeSecret("A Ceph keyring on the node", "Set rbd.secretRef, and no keyring.")
	case s.Glusterfs != nil:
		return &RefusalError{Cause: "A glusterfs source names Endpoints on the host.", Remedy: "Use a CSI driver."}
	}
	return nil
}

type secretField struct{ namespace, name *string }

// secretFields returns a source's references to Secrets, and its free-form options, which may hide more.
func secretFields(s *corev1.PersistentVolumeSource) (fields []secretField, options map[string]string) {
	add := func(refs ...*corev1.SecretReference) {
		for _, ref := range refs {
			if ref != nil {
				fields = append(fields, secretField{&ref.Namespace, &ref.Name})
			}
		}
	}
	switch {
	case s.CSI != nil:
		add(s.CSI.ControllerPublishSecretRef, s.CSI.ControllerExpandSecretRef,
			s.CSI.NodeStageSecretRef, s.CSI.NodePublishSecretRef, s.CSI.NodeExpandSecretRef)
		options = s.CSI.VolumeAttributes
	case s.FlexVolume != nil:
		add(s.FlexVolume.SecretRef)
		options = s.FlexVolume.Options
	case s.CephFS != nil:
		add(s.CephFS.SecretRef)
	case s.Cinder != nil:
		add(s.Cinder.SecretRef)
	case s.ISCSI != nil:
		add(s.ISCSI.SecretRef)
	case s.RBD != nil:
		add(s.RBD.SecretRef)
	case s.ScaleIO != nil:
		add(s.ScaleIO.SecretRef)
	case s.StorageOS != nil && s.StorageOS.SecretRef != nil:
		fields = append(fields, secretField{&s.StorageOS.SecretRef.Namespace, &s.StorageOS.SecretRef.Name})
	case s.AzureFile != nil:
		fields = append(fields, secretField{s.AzureFile.SecretNamespace, &s.AzureFile.SecretName})
	}
	return fields, options
}

// secretTemplate is a class's reference to a Secret that depends on the claim.
type secretTemplate struct{ namespace, name string }

func (s secretTemplate) annotation() string {
	return secretAnnotation + digest(s.namespace + "/" + s.name)[:10]
}

// translateClassSecrets points every pair of secret parameters at the tenant's own Secret on the host.
//
// A provisioner expands templates against the host claim, where they would name a neighbour's Secret. So we expand
// them against the tenant's claim, put the host name in an annotation that the tenant cannot set, and have the
// class read that. The templates that need such an annotation are returned.
func (t Translator) translateClassSecrets(parameters map[string]string) ([]secretTemplate, error) {
	if !t.translatesSecrets() {
		return nil, nil
	}
	var templates []secretTemplate
	for _, key := range slices.Sorted(maps.Keys(parameters)) {
		if !namesSecret(key) {
			continue
		}
		nameKey, namespaceKey := secretPair(key)
		secret := secretTemplate{namespace: parameters[namespaceKey], name: parameters[nameKey]}
		if secret.namespace == "" || secret.name == "" {
			return nil, unsafeSecret(fmt.Sprintf("The parameter %q", key),
				"Name Secrets with a pair of parameters, such as csi.storage.k8s.io/provisioner-secret-name and -namespace.")
		}
		if key != nameKey {
			continue
		}
		both := secret.namespace + " " + secret.name
		switch {
		case !strings.Contains(both, "$"):
			own, err := t.hostSecret(secret.namespace, secret.name)
			if err != nil {
				return nil, err
			}
			parameters[nameKey] = own.Name
		case secret == secretTemplate{namespace: "${pvc.namespace}", name: "${pvc.name}"}:
			// The host claim's name is already the host Secret's.
		case !strings.Contains(key, "csi") || strings.Contains(claimToken().ReplaceAllString(both, ""), "$"):
			return nil, unsafeSecret(fmt.Sprintf("The template in parameter %q", key),
				"Use only ${pvc.namespace}, ${pvc.name} and ${pvc.annotations['key']}, in csi.storage.k8s.io parameters.")
		default:
			templates = append(templates, secret)
			parameters[nameKey] = annotationToken(secret.annotation())
		}
		parameters[namespaceKey] = t.HostNamespace
	}
	return templates, nil
}

// secretPair returns the two keys of the pair that key belongs to, or two empty ones.
func secretPair(key string) (nameKey, namespaceKey string) {
	for _, suffixes := range [][2]string{{"secret-name", "secret-namespace"}, {"SecretName", "SecretNamespace"}, {"secretName", "secretNamespace"}} {
		for _, suffix := range suffixes {
			if stem, found := strings.CutSuffix(key, suffix); found {
				return stem + suffixes[0], stem + suffixes[1]
			}
		}
	}
	return "", ""
}

func claimToken() *regexp.Regexp {
	return regexp.MustCompile(`\$\{pvc\.(namespace|name|annotations\['([^']*)'\])\}`)
}

// SecretAnnotations returns the annotations that a host claim needs for the secret templates of a tenant's class.
func (t Translator) SecretAnnotations(class *storagev1.StorageClass, claim *corev1.PersistentVolumeClaim) (map[string]string, error) {
	templates, err := t.translateClassSecrets(maps.Clone(class.Parameters))
	if err != nil {
		return nil, err
	}
	var annotations map[string]string
	for _, secret := range templates {
		namespace, hasNamespace := expand(secret.namespace, claim)
		name, hasName := expand(secret.name, claim)
		if !hasNamespace || !hasName || len(validation.IsDNS1123Label(namespace))+len(validation.IsDNS1123Subdomain(name)) > 0 {
			return nil, &RefusalError{
				Cause:  fmt.Sprintf("StorageClass %q names its Secret as %q in %q, which gives no valid name for this PVC.", class.Name, secret.name, secret.namespace),
				Remedy: "Give the PVC the annotations that the template reads.",
			}
		}
		own, err := t.hostSecret(namespace, name)
		if err != nil {
			return nil, err
		}
		annotations = with(annotations, secret.annotation(), own.Name)
	}
	return annotations, nil
}

func expand(template string, claim *corev1.PersistentVolumeClaim) (text string, complete bool) {
	token := claimToken()
	complete = true
	text = token.ReplaceAllStringFunc(template, func(match string) string {
		parts := token.FindStringSubmatch(match)
		switch parts[1] {
		case "namespace":
			return claim.Namespace
		case "name":
			return claim.Name
		}
		value, found := claim.Annotations[parts[2]]
		complete = complete && found
		return value
	})
	return text, complete
}
