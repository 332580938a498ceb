package translate

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// offerMark is the annotation on what we show the tenant of the host's classes and drivers.
type offerMark struct {
	Version int `json:"v"`
	// Name keeps a user's renamed copy of the manifest from passing for ours.
	Name   string `json:"name"`
	Copied Keys   `json:"copied,omitzero"`
	// Digest covers what was last offered or, for a fact, the part of that which is frozen.
	Digest string `json:"digest"`
}

func offerMarkOn(obj metav1.Object) (offerMark, bool) {
	var mark offerMark
	err := json.Unmarshal([]byte(obj.GetAnnotations()[offerAnnotation]), &mark)
	return mark, err == nil && mark.Version == recordVersion && mark.Name == obj.GetName()
}

// markOffer puts metadata on an object in place of what was offered before, and marks the object as ours.
func markOffer(obj metav1.Object, metadata Metadata, of string) {
	earlier, _ := offerMarkOn(obj)
	mark := offerMark{Version: recordVersion, Name: obj.GetName(), Digest: digest(of)[:16], Copied: metadata.overlay(obj, earlier.Copied)}
	obj.SetAnnotations(with(obj.GetAnnotations(), offerAnnotation, encode(mark)))
}

// IsOffer reports whether we made an object in the tenant, to show one of the host's.
func IsOffer(obj metav1.Object) bool {
	_, marked := offerMarkOn(obj)
	return marked
}

// MarkOffer makes an object in the tenant show a host object that the tenant can only read. It puts on the host's
// labels and annotations, with more, in place of those that were shown before. frozen is any digest of the fields
// that cannot be changed.
func MarkOffer(offer, host metav1.Object, more map[string]string, frozen string) {
	metadata := shown(host)
	for key, value := range more {
		metadata.Annotations = with(metadata.Annotations, key, value)
	}
	markOffer(offer, metadata, frozen)
}

// IsOfferOf reports whether MarkOffer was last given these frozen fields for an object. It goes by our mark and not by
// the fields, some of which a tenant of another version drops or fills in.
func IsOfferOf(offer metav1.Object, frozen string) bool {
	mark, _ := offerMarkOn(offer)
	return mark.Digest == digest(frozen)[:16]
}
