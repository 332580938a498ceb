package translate

import corev1 "k8s.io/api/core/v1"

// Arrival is what a host volume keeps of the move that gave it to its tenant.
type Arrival struct {
	// Tenant had the disk before, for the claim From and its host claim FromHost.
	Tenant   string   `json:"tenant"`
	From     Identity `json:"from"`
	FromHost Identity `json:"fromHost"`
	// Claim is what it takes to make the new claim, until that is Bound.
	Claim *Undo `json:"claim,omitempty"`
}

// Departure returns the Arrival of a disk that this tenant gives up, for a claim that is to be made like to.
func (t Translator) Departure(from, fromHost Identity, to *corev1.PersistentVolumeClaim) *Arrival {
	return &Arrival{Tenant: t.id(), From: from, FromHost: fromHost, Claim: &Undo{Metadata: Metadata{Labels: to.Labels, Annotations: to.Annotations}, Spec: to.Spec}}
}

// IsOriginOf reports whether a disk came from this tenant.
func (t Translator) IsOriginOf(arrival *Arrival) bool { return arrival.Tenant == t.id() }

// SecretIn returns the name of a Secret in a namespace that a volume refers to, or "".
func SecretIn(volume *corev1.PersistentVolume, namespace string) string {
	fields, _ := secretFields(&volume.Spec.PersistentVolumeSource)
	for _, field := range fields {
		if field.namespace != nil && *field.namespace == namespace {
			return *field.name
		}
	}
	return ""
}
