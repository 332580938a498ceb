package vcluster

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// ParseQuantity reads a Kubernetes quantity.
func ParseQuantity(text string) (resource.Quantity, bool) {
	// The time that Kubernetes' parser takes grows with the exponent.
	if at := strings.LastIndexAny(text, "eE"); at >= 0 && len(text)-at > len("e-100") {
		return resource.Quantity{}, false
	}
	quantity, err := resource.ParseQuantity(text)
	return quantity, err == nil
}
