package translate

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// attributesAnnotation holds HOST=TENANT on a host claim whose attributes class has another name in the tenant.
const attributesAnnotation = markPrefix + "attributes-class"

// SetAttributesClass gives a host claim the attributes class that the tenant asked for as name. Given "", it has none.
func SetAttributesClass(host *corev1.PersistentVolumeClaim, hostName, name string) {
	host.Spec.VolumeAttributesClassName = nil
	delete(host.Annotations, attributesAnnotation)
	if hostName != "" {
		host.Spec.VolumeAttributesClassName = &hostName
	}
	if hostName != name {
		metav1.SetMetaDataAnnotation(&host.ObjectMeta, attributesAnnotation, hostName+"="+name)
	}
}

// AttributesClassOf returns the name by which the tenant asked for a host claim's attributes class, or nil if it has none.
func AttributesClassOf(host *corev1.PersistentVolumeClaim) *string {
	hostName := host.Spec.VolumeAttributesClassName
	if name, renamed := strings.CutPrefix(host.Annotations[attributesAnnotation], ptr.Deref(hostName, "")+"="); renamed {
		return &name
	}
	return hostName
}
