package config

import (
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/config/internal/bind"
)

// Hint names a setting that is valid, but can have no effect beside the others.
type Hint = bind.Hint

// Hints returns the settings in s that can have no effect.
func (s Settings) Hints() []Hint {
	const (
		claims        = "sync.toHost.persistentVolumeClaims"
		volumes       = "sync.toHost.persistentVolumes"
		tenantClasses = "sync.toHost.storageClasses"
		hostClasses   = "sync.fromHost.storageClasses"
		lentClaims    = "sync.fromHost.persistentVolumeClaims"
	)
	toHost, classes := s.Sync.ToHost, s.Sync.FromHost.StorageClasses
	lent := s.Sync.FromHost.PersistentVolumeClaims
	var hints []Hint
	for _, setting := range []struct {
		path    string
		isSet   bool
		section string
		isOn    bool
	}{
		{claims + ".selector", !selectsAll(toHost.PersistentVolumeClaims.Selector), claims, toHost.PersistentVolumeClaims.Enabled},
		{lentClaims + ".mappings", len(lent.Mappings.ByName) > 0, lentClaims, lent.Enabled},
		{"policy.allowedHostPaths", len(s.Policy.AllowedHostPaths) > 0, volumes, toHost.PersistentVolumes.Enabled},
		{"policy.allowedDrivers", len(s.Policy.AllowedDrivers) > 0, volumes, toHost.PersistentVolumes.Enabled},
		{"policy.allowedProvisioners", len(s.Policy.AllowedProvisioners) > 0, tenantClasses, toHost.StorageClasses.Enabled},
	} {
		if setting.isSet && !setting.isOn {
			hints = append(hints, Hint{
				Path:    setting.path,
				Message: fmt.Sprintf("%s has no effect while %s is off", setting.path, setting.section),
				Remedy:  fmt.Sprintf("set %s.enabled to true, or remove it", setting.section),
			})
		}
	}
	for _, setting := range []struct {
		key   string
		isSet bool
	}{{"selector", !selectsAll(classes.Selector)}, {"mappings", len(classes.Mappings.ByName) > 0}, {"default", classes.Default != ""}} {
		// The catalogue is a fence, so it holds even when the tenant is not shown it.
		if path := hostClasses + "." + setting.key; setting.isSet && classes.Enabled == ModeOff {
			hints = append(hints, Hint{
				Path:    path,
				Message: fmt.Sprintf("%s has no effect on what the tenant is shown while %s is off, though its claims still go by it", path, hostClasses),
				Remedy:  fmt.Sprintf("set %s.enabled to true, or remove it", hostClasses),
			})
		}
	}
	if classes.Enabled != ModeOff && classes.Default != "" && !classes.mayOffer(classes.Default) {
		hints = append(hints, Hint{
			Path:    hostClasses + ".default",
			Message: fmt.Sprintf("%s.default has no effect: no class is offered under the name %q", hostClasses, classes.Default),
			Remedy:  "use the tenant's name for the class, which is the right-hand side in mappings.byName",
		})
	}
	return append(hints, lent.hints(lentClaims, s.Naming)...)
}

func (c LentClaims) hints(path string, naming Naming) []Hint {
	var hints []Hint
	if c.Enabled && len(c.Mappings.ByName) == 0 {
		hints = append(hints, Hint{
			Path:    path + ".enabled",
			Message: path + ".enabled has no effect: no claim is named",
			Remedy:  "list the claims to lend in mappings.byName",
		})
	}
	for _, host := range slices.Sorted(maps.Keys(c.Mappings.ByName)) {
		if tenant := c.Mappings.ByName[host]; c.Enabled && naming == NamingSame && tenant != host {
			hints = append(hints, Hint{
				Path:    path + ".mappings.byName",
				Message: fmt.Sprintf("lending %s as %s has no effect: under `naming: same`, pods would look for %[2]s on the host", host, tenant),
				Remedy:  "use the same namespace and name on both sides",
			})
		}
	}
	return hints
}

func (c HostClasses) mayOffer(tenantName string) bool {
	byName := c.Mappings.ByName
	if len(byName) == 0 || slices.Contains(slices.Collect(maps.Values(byName)), tenantName) {
		return true
	}
	_, renamed := byName[tenantName]
	return !renamed && !selectsAll(c.Selector)
}

func selectsAll(selector metav1.LabelSelector) bool {
	return len(selector.MatchLabels) == 0 && len(selector.MatchExpressions) == 0
}
