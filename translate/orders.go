package translate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
)

// An order is a label or annotation of a claim that makes the host's driver do something. The others only describe.

// OrderRules say which of a claim's orders may reach the host. The zero value lets none.
type OrderRules struct {
	// Allowed is policy.allowedAnnotations.
	Allowed []string
	// Class is the host claim's class, or nil if it has none or that cannot be seen.
	Class *storagev1.StorageClass
	// ClassUnreadable says that there may be a class which we may not read.
	ClassUnreadable bool
}

// MayGiveOrders reports whether a claim has any label or annotation that would cross. Without one, no rules matter.
func MayGiveOrders(claim *corev1.PersistentVolumeClaim) bool {
	crossing, _ := split(claim)
	return len(crossing.Labels)+len(crossing.Annotations) > 0
}

// CheckOrders returns a *RefusalError if a claim that has no host claim yet gives an order that the rules keep from the host.
func (t Translator) CheckOrders(claim *corev1.PersistentVolumeClaim, rules OrderRules) error {
	return t.FollowClaim(&corev1.PersistentVolumeClaim{}, &Record{}, claim, rules)
}

// FollowClaim is Record.Follow for a claim. It follows all that it may, and returns a *RefusalError for the first order
// that it has kept from the host. The record holds the tenant's value of whatever the host does not have as it was given.
func (t Translator) FollowClaim(host *corev1.PersistentVolumeClaim, record *Record, claim *corev1.PersistentVolumeClaim, rules OrderRules) error {
	crossing, withheld := split(claim)
	var refusal error
	screen := func(crossing map[string]string, withheld *map[string]string, onHost map[string]string, copied []string, forHost func(key string) (string, error)) {
		for _, key := range slices.Sorted(maps.Keys(crossing)) {
			asked := crossing[key]
			present, isPresent := onHost[key]
			// A claim that has its disk keeps the orders that it has.
			stays := host.Spec.VolumeName != "" && isPresent
			if stays && present == asked || slices.Contains(rules.Allowed, key) {
				continue
			}
			value, err := forHost(key)
			refusal = cmp.Or(refusal, err)
			switch {
			case err == nil:
				crossing[key] = value
			case stays && slices.Contains(copied, key):
				crossing[key] = present
			default:
				delete(crossing, key)
			}
			if err != nil || value != asked {
				*withheld = with(*withheld, key, asked)
			}
		}
	}
	screen(crossing.Annotations, &withheld.Annotations, host.Annotations, record.Copied.Annotations, func(key string) (string, error) {
		if rules.Class == nil && record.hasTranslated(key) && rules.refuseOrder("annotation", key) == nil {
			return host.Annotations[key], nil // The class that read it is out of sight for now.
		}
		return t.hostAnnotation(claim, key, rules)
	})
	screen(crossing.Labels, &withheld.Labels, host.Labels, record.Copied.Labels, func(key string) (string, error) {
		return claim.Labels[key], rules.refuseOrder("label", key)
	})
	record.Identity = IdentityOf(claim)
	record.Copied, record.Withheld = crossing.overlay(host, record.Copied), withheld
	return refusal
}

// hasTranslated reports whether the host has an annotation of the tenant's with another value.
func (r *Record) hasTranslated(key string) bool {
	_, differs := r.Withheld.Annotations[key]
	return differs && slices.Contains(r.Copied.Annotations, key)
}

// hostAnnotation returns the value that one of a claim's annotations has on the host.
func (t Translator) hostAnnotation(claim *corev1.PersistentVolumeClaim, key string, rules OrderRules) (string, error) {
	value := claim.Annotations[key]
	if templates := templatesReading(rules.Class, key); len(templates) > 0 {
		return t.secretChoice(templates, claim, key)
	}
	switch name := key[strings.LastIndex(key, "/")+1:]; {
	case rules.ClassUnreadable && namesSecret(name) && t.translatesSecrets():
		return "", refusedOrder("annotation", key, "may choose a Secret on the host, and the syncer may not read the host's StorageClass to tell", "Remove it")
	case climbs(value) && (rules.ClassUnreadable || mentions(rules.Class, key)):
		return "", refusedOrder("annotation", key, `has ".." in what may become a directory's name`, "Correct it")
	}
	return value, rules.refuseOrder("annotation", key)
}

func mentions(class *storagev1.StorageClass, key string) bool {
	return class != nil && slices.ContainsFunc(slices.Collect(maps.Values(class.Parameters)), func(value string) bool { return strings.Contains(value, key) })
}

// refuseOrder looks a key up in the table of drivers, in any letter case. what is "label" or "annotation".
func (rules OrderRules) refuseOrder(what, key string) error {
	lower := strings.ToLower(key)
	domain, _, _ := strings.Cut(lower, "/")
	isOrder := what == "annotation" && slices.Contains(strings.Split(domain, "."), "csi")
	for _, d := range drivers() {
		prefixes := d.orders
		if what == "label" {
			prefixes = d.labelOrders
		}
		isOwnClass := rules.Class != nil && d.isNamed(rules.Class.Provisioner)
		if !hasAnyPrefix(lower, prefixes...) && (!isOwnClass || !slices.Contains(d.plainOrders, lower)) {
			continue
		}
		isOrder = true
		if slices.Contains(d.sources, key) {
			return &RefusalError{
				Cause:  fmt.Sprintf("The %s %q names data on the host that need not be the virtual cluster's, so it is not sent there.", what, key),
				Remedy: "Recreate the PVC with spec.dataSource in its place. In policy.allowedAnnotations, it could name anyone's data.",
			}
		}
	}
	if isOrder {
		return refusedOrder(what, key, "gives an order to the host's storage driver", "Remove it")
	}
	return nil
}

func refusedOrder(what, key, because, mend string) error {
	return &RefusalError{
		Cause:  fmt.Sprintf("The %s %q %s, so it is not sent to the host.", what, key, because),
		Remedy: mend + ", or have the host's administrator add it to policy.allowedAnnotations.",
	}
}
