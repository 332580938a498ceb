package translate

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

const (
	agreedAnnotation = "volbridge.io/agreed"
	agreedVersion    = 1
)

// Agreed is the annotation on a tenant's volume, or snapshot content, that says what both sides last agreed on.
// Only a difference from it is a request by the tenant; otherwise the host wins.
type Agreed struct {
	Version int `json:"v"`
	// Host is the host volume's UID, where we may read it.
	Host   types.UID                            `json:"host,omitempty"`
	Policy corev1.PersistentVolumeReclaimPolicy `json:"policy"`
	// Revision is the host's count of policy requests at the time.
	Revision int      `json:"revision,omitempty"`
	Claim    Identity `json:"claim,omitzero"`
	Copied   Keys     `json:"copied,omitzero"`
	// Had is the UID of the last claim that the host bound a copy to. It spares that claim an annotation.
	Had types.UID `json:"had,omitempty"`
	// Placed says that a copy's node affinity is one that we gave it.
	Placed bool `json:"placed,omitempty"`
}

// AgreedOn returns a tenant volume's annotation, or nil if it has none that we understand.
func AgreedOn(volume metav1.Object) *Agreed {
	var agreed Agreed
	if json.Unmarshal([]byte(volume.GetAnnotations()[agreedAnnotation]), &agreed) != nil || agreed.Version != agreedVersion {
		return nil
	}
	return &agreed
}

// Store writes the annotation.
func (a Agreed) Store(volume metav1.Object) {
	a.Version = agreedVersion
	text, _ := json.Marshal(a) // It is plain data.
	volume.SetAnnotations(labels.Merge(volume.GetAnnotations(), labels.Set{agreedAnnotation: string(text)}))
}

// Asks returns the policy that the tenant has asked for and not yet got, or "". The tenant's object says one policy,
// the host has another in force, and revision is the host's count of requests. a may be nil.
//
// Delete is a request only if it differs from an agreement that is still current: a restored backup and vCluster's
// fake volume both say Delete without anyone having asked. Retain needs no such proof, as it destroys nothing.
func (a *Agreed) Asks(says, inForce corev1.PersistentVolumeReclaimPolicy, revision int) corev1.PersistentVolumeReclaimPolicy {
	current := a != nil && a.Revision == revision
	switch {
	case says == inForce || current && says == a.Policy:
	case says == corev1.PersistentVolumeReclaimRetain, says == corev1.PersistentVolumeReclaimDelete && current:
		return says
	}
	return ""
}
