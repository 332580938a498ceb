// Package config holds the volbridge/v1 settings, and loads and checks them.
package config

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// APIVersion names the settings format.
const APIVersion = "volbridge/v1"

// Settings is everything that a settings file can say.
type Settings struct {
	APIVersion string `json:"apiVersion"`
	Naming     Naming `json:"naming"`
	Sync       Sync   `json:"sync"`
	Policy     Policy `json:"policy"`
}

// Naming is the rule that gives a tenant's claim its place on the host.
type Naming string

const (
	// NamingVCluster puts every claim in the host namespace, under the name that vCluster's pod syncer expects.
	NamingVCluster Naming = "vcluster"
	// NamingSame keeps the tenant's namespace and name.
	NamingSame Naming = "same"
)

// Mode is a switch that can also follow the syncer's rights.
type Mode string

// The values of a Mode.
const (
	ModeAuto Mode = "auto"
	ModeOn   Mode = "true"
	ModeOff  Mode = "false"
)

// Sync says what crosses in each direction.
type Sync struct {
	ToHost   ToHost   `json:"toHost"`
	FromHost FromHost `json:"fromHost"`
}

// ToHost lists what the tenant may put on the host.
type ToHost struct {
	PersistentVolumeClaims Claims `json:"persistentVolumeClaims"`
	PersistentVolumes      Switch `json:"persistentVolumes"`
	StorageClasses         Switch `json:"storageClasses"`
}

// FromHost lists what the tenant is shown of the host.
type FromHost struct {
	Events         Switch      `json:"events"`
	StorageClasses HostClasses `json:"storageClasses"`
}

// Switch turns one part on or off.
type Switch struct {
	Enabled bool `json:"enabled"`
}

// Claims says which of the tenant's claims are synced.
type Claims struct {
	Enabled  bool                 `json:"enabled"`
	Selector metav1.LabelSelector `json:"selector"`
}

// HostClasses is the catalogue of host classes that the tenant is offered.
// With a selector or a mapping, only the classes that either one names are offered.
type HostClasses struct {
	Enabled  Mode                 `json:"enabled"`
	Selector metav1.LabelSelector `json:"selector"`
	Mappings Mappings             `json:"mappings"`
	// Default is the tenant's name for its default class. Empty follows the host's.
	Default string `json:"default"`
}

// Mappings gives host objects other names in the tenant.
type Mappings struct {
	// ByName maps a host name to a tenant name.
	ByName map[string]string `json:"byName"`
}

// Policy limits what tenant-made volumes and classes may use.
type Policy struct {
	AllowedHostPaths    []string `json:"allowedHostPaths"`
	AllowedDrivers      []string `json:"allowedDrivers"`
	AllowedProvisioners []string `json:"allowedProvisioners"`
}

// Default returns the settings that an empty file gives.
func Default() Settings {
	return Settings{
		APIVersion: APIVersion,
		Naming:     NamingVCluster,
		Sync: Sync{
			ToHost: ToHost{PersistentVolumeClaims: Claims{Enabled: true}},
			FromHost: FromHost{
				Events:         Switch{Enabled: true},
				StorageClasses: HostClasses{Enabled: ModeAuto},
			},
		},
	}
}
