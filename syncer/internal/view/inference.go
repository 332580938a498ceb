package view

import (
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/types"
)

const nameSeparator = "-x-"

var shortenedName = regexp.MustCompile(`^.{51,52}-[0-9a-f]{10}$`)

// Inference is what the name of a host claim tells of its owner, once that claim and its record have gone.
type Inference struct {
	name  string
	parts []string
}

// Infer reads the name of a host claim.
func Infer(hostName string) Inference {
	return Inference{name: hostName, parts: strings.Split(hostName, nameSeparator)}
}

// IsShortened reports whether the end of the name, which is the tenant's, was cut off.
func (i Inference) IsShortened() bool { return shortenedName.MatchString(i.name) }

// Fits reports whether a claim of the named tenant could have had the name.
func (i Inference) Fits(tenant string) bool {
	rest, found := strings.CutSuffix(i.name, nameSeparator+tenant)
	return found && strings.Contains(rest, nameSeparator) || i.IsShortened()
}

// Tenant returns the shortest name of a tenant that fits, or "" if the name tells none.
func (i Inference) Tenant() string {
	if len(i.parts) < 3 || i.IsShortened() {
		return ""
	}
	return i.parts[len(i.parts)-1]
}

// Claim returns the tenant's claim, if the name can be read in only one way.
func (i Inference) Claim() (key types.NamespacedName, isSure bool) {
	if len(i.parts) != 3 || i.IsShortened() || strings.Contains(i.name, "-x-x-") {
		return key, false
	}
	return types.NamespacedName{Namespace: i.parts[1], Name: i.parts[0]}, true
}
