package translate

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// A class of the host's may let a claim choose its Secret by an annotation. We cannot change that class,
// so the annotation gets the value with which the template comes to the tenant's own Secret.

func annotationToken(key string) string { return "${pvc.annotations['" + key + "']}" }

// templatesReading returns a class's references to Secrets that read an annotation. class may be nil.
func templatesReading(class *storagev1.StorageClass, key string) (templates []secretTemplate) {
	if class == nil {
		return nil
	}
	for _, parameter := range slices.Sorted(maps.Keys(class.Parameters)) {
		if template := class.Parameters[parameter]; namesSecret(parameter) && strings.Contains(template, annotationToken(key)) {
			_, namespaceKey := secretPair(parameter)
			templates = append(templates, secretTemplate{namespace: class.Parameters[namespaceKey], name: template})
		}
	}
	return templates
}

// secretChoice returns the host's value for an annotation that the templates read.
func (t Translator) secretChoice(templates []secretTemplate, claim *corev1.PersistentVolumeClaim, key string) (string, error) {
	if !t.translatesSecrets() {
		return claim.Annotations[key], nil
	}
	var choice string
	for _, template := range templates {
		before, after, _ := strings.Cut(template.name, annotationToken(key))
		name := before + claim.Annotations[key] + after
		isInOurNamespace := template.namespace == "${pvc.namespace}" || template.namespace == t.HostNamespace
		own, err := t.hostSecret(claim.Namespace, name)
		value, hasBefore := strings.CutPrefix(own.Name, before)
		value, hasAfter := strings.CutSuffix(value, after)
		if !isInOurNamespace || err != nil || len(validation.IsDNS1123Subdomain(name)) > 0 || !hasBefore || !hasAfter || choice != "" && choice != value {
			return "", refusedOrder("annotation", key, "chooses a Secret for the host's StorageClass that cannot be one of the virtual cluster's own", "Use another value or StorageClass")
		}
		choice = value
	}
	return choice, nil
}
