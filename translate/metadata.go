package translate

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Metadata is a set of labels and annotations.
type Metadata struct {
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// Keys lists the labels and annotations that we copied onto an object. Only those are ever removed
// from it: the rest belong to the cluster that it is in.
type Keys struct {
	Labels      []string `json:"labels,omitempty"`
	Annotations []string `json:"annotations,omitempty"`
}

// isBookkeeping reports whether a key describes an object's state in its own cluster only.
func isBookkeeping(key string) bool {
	return hasAnyPrefix(key,
		markPrefix, vclusterPrefix,
		"pv.kubernetes.io/", "volume.kubernetes.io/", "volume.alpha.kubernetes.io/",
		"volume.beta.kubernetes.io/storage-provisioner", "snapshot.storage.kubernetes.io/", "kubernetes.io/createdby")
}

// isWithheld reports whether a user's key must stay in its own cluster. Most are ownership marks:
// a GitOps controller on the other side would take the copy for its own, and prune it.
func isWithheld(key, value string) bool {
	switch key {
	case corev1.BetaStorageClassAnnotation, defaultClassAnnotation, betaDefaultClassAnnotation,
		KeepAnnotation, releaseLabel, "app.kubernetes.io/instance", "config.k8s.io/owning-inventory":
		return true
	case "app.kubernetes.io/managed-by":
		return value == "Helm"
	}
	return hasAnyPrefix(key,
		"kubectl.kubernetes.io/", "applyset.kubernetes.io/", "addonmanager.kubernetes.io/", "objectset.rio.cattle.io/",
		"argocd.argoproj.io/", "fluxcd.io/", "kustomize.toolkit.fluxcd.io/", "helm.toolkit.fluxcd.io/",
		"meta.helm.sh/", "helm.sh/hook", "helm.sh/resource-policy")
}

func hasAnyPrefix(key string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

// split sorts a user's metadata into what crosses and what is withheld.
func split(from metav1.Object) (crossing, withheld Metadata) {
	crossing.Labels, withheld.Labels = splitMap(from.GetLabels())
	crossing.Annotations, withheld.Annotations = splitMap(from.GetAnnotations())
	return crossing, withheld
}

func splitMap(all map[string]string) (crossing, withheld map[string]string) {
	for key, value := range all {
		switch {
		case isBookkeeping(key) && key != KeepAnnotation:
		case isWithheld(key, value):
			withheld = with(withheld, key, value)
		default:
			crossing = with(crossing, key, value)
		}
	}
	return crossing, withheld
}

// overlay puts m on an object, takes off what was copied earlier and has gone since, and returns what is copied now.
func (m Metadata) overlay(onto metav1.Object, earlier Keys) Keys {
	onto.SetLabels(overlayMap(onto.GetLabels(), m.Labels, earlier.Labels))
	onto.SetAnnotations(overlayMap(onto.GetAnnotations(), m.Annotations, earlier.Annotations))
	return Keys{Labels: slices.Sorted(maps.Keys(m.Labels)), Annotations: slices.Sorted(maps.Keys(m.Annotations))}
}

func overlayMap(onto, from map[string]string, earlier []string) map[string]string {
	for _, key := range earlier {
		delete(onto, key)
	}
	for key, value := range from {
		onto = with(onto, key, value)
	}
	return onto
}

func with(m map[string]string, key, value string) map[string]string {
	if m == nil {
		m = map[string]string{}
	}
	m[key] = value
	return m
}
