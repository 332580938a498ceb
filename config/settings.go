// Package config holds the volbridge/v1 settings, and loads and checks them.
package config

import (
	"encoding/json"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// APIVersion names the settings format.
const APIVersion = "volbridge/v1"

// Settings is everything that a settings file can say.
//
// A field's tags are its whole definition: key checks, validation, its VOLBRIDGE_* variable,
// the JSON Schema and docs/settings.md all follow from them.
type Settings struct {
	APIVersion string `json:"apiVersion" validate:"oneof=volbridge/v1" doc:"The format of this file. A file without it is read as vCluster values."`
	Naming     Naming `json:"naming" validate:"oneof=vcluster k3k same" doc:"Where a PVC goes on the host. vcluster: into the host namespace, under the name that vCluster's pod syncer expects. k3k: the same for k3k's shared mode. same: under the virtual cluster's own namespace and name, which opens every host namespace to it, so use it only for trusted virtual clusters."`
	Sync       Sync   `json:"sync" doc:"What crosses in each direction."`
	Policy     Policy `json:"policy" doc:"What the virtual cluster's PVCs, PVs and StorageClasses may use, and what a deletion does."`
}

// Naming is the rule that gives a tenant's claim its place on the host.
type Naming string

const (
	// NamingVCluster puts every claim in the host namespace, under the name that vCluster's pod syncer expects.
	NamingVCluster Naming = "vcluster"
	// NamingK3k puts every claim in the host namespace, under the name that k3k's virtual kubelet expects.
	NamingK3k Naming = "k3k"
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

// UnmarshalJSON reads a boolean or a string.
func (m *Mode) UnmarshalJSON(data []byte) error {
	if on, err := strconv.ParseBool(string(data)); err == nil {
		*m = Mode(strconv.FormatBool(on))
		return nil
	}
	return json.Unmarshal(data, (*string)(m))
}

// Sync says what crosses in each direction.
type Sync struct {
	ToHost   ToHost   `json:"toHost" doc:"What the virtual cluster may put on the host."`
	FromHost FromHost `json:"fromHost" doc:"What the virtual cluster is shown of the host."`
}

// ToHost lists what the tenant may put on the host.
type ToHost struct {
	PersistentVolumeClaims Claims `json:"persistentVolumeClaims" doc:"Give each of the virtual cluster's PVCs a PVC on the host."`
	PersistentVolumes      Switch `json:"persistentVolumes" doc:"Let the virtual cluster create PVs, within the policy, and edit those that it is shown."`
	StorageClasses         Switch `json:"storageClasses" doc:"Copy the virtual cluster's StorageClasses to the host, under private names and never as a default. May be on together with fromHost.storageClasses."`
	VolumeSnapshots        Switch `json:"volumeSnapshots" doc:"Take the virtual cluster's VolumeSnapshots on the host, and restore PVCs from them. Installs the snapshot CRDs in a virtual cluster that lacks them."`
}

// FromHost lists what the tenant is shown of the host.
type FromHost struct {
	Events         Switch      `json:"events" doc:"Repeat the events of a host PVC on the virtual cluster's PVC."`
	StorageClasses HostClasses `json:"storageClasses" doc:"Offer the host's StorageClasses to the virtual cluster. auto: on where the syncer's RBAC permissions allow."`

	PersistentVolumeClaims LentClaims `json:"persistentVolumeClaims" doc:"Lend PVCs of the host's to the virtual cluster. Nothing done in the virtual cluster changes or deletes them."`

	VolumeAttributesClasses AutoSwitch `json:"volumeAttributesClasses" doc:"Offer the host's VolumeAttributesClasses, and forward a PVC's choice. auto: on where both clusters serve them and the syncer's RBAC permissions allow."`
	VolumeSnapshotClasses   AutoSwitch `json:"volumeSnapshotClasses" doc:"Offer the host's VolumeSnapshotClasses. auto: on with toHost.volumeSnapshots, where the syncer's RBAC permissions allow."`
	CSIDrivers              Switch     `json:"csiDrivers" doc:"Show the host's CSIDrivers, for a scheduler in the virtual cluster."`
	CSINodes                Switch     `json:"csiNodes" doc:"Show the host's CSINodes, for a scheduler in the virtual cluster."`
	CSIStorageCapacities    Switch     `json:"csiStorageCapacities" doc:"Show the host's capacities for the StorageClasses that the virtual cluster may use, for a scheduler in the virtual cluster."`

	VirtualNode VirtualNode `json:"virtualNode" doc:"The virtual cluster's node that stands for the whole host, as one of Admiralty's does."`
}

// VirtualNode picks the tenant's node that stands for the whole host.
type VirtualNode struct {
	Labels map[string]string `json:"labels" validate:"dive,keys,labelkey,endkeys,labelvalue" doc:"Labels that only that node has. The host's PVs and StorageClasses are shown as tied to it, in place of the host's nodes, and a PVC's selected node is not synced. Empty: under naming same, any node of Admiralty's or Liqo's, if there is one."`
}

// LentClaims lists the host's claims that the tenant may use.
type LentClaims struct {
	Enabled  bool          `json:"enabled"`
	Mappings ClaimMappings `json:"mappings" doc:"The PVCs to lend."`
}

// ClaimMappings gives host claims a place in the tenant.
type ClaimMappings struct {
	// ByName maps a host's "namespace/name" to the tenant's.
	ByName map[string]string `json:"byName" validate:"unique,dive,keys,claimname,endkeys,claimname" doc:"From namespace/name on the host to namespace/name in the virtual cluster. The host PVC must have the name under which the virtual cluster's pods would look for it."`
}

// Switch turns one part on or off.
type Switch struct {
	Enabled bool `json:"enabled"`
}

// AutoSwitch turns the offer of one kind of class on, off, or on where it can be had, and holds its catalogue.
// Selector and Mappings mean what they do in HostClasses.
type AutoSwitch struct {
	Enabled  Mode                 `json:"enabled" validate:"oneof=auto true false"`
	Selector metav1.LabelSelector `json:"selector,omitzero" doc:"Offer the host classes with these labels. With a selector or a mapping, only the classes that either one names are offered."`
	Mappings Mappings             `json:"mappings,omitzero" doc:"Offer host classes under other names."`
}

// Claims says which of the tenant's claims are synced.
type Claims struct {
	Enabled  bool                 `json:"enabled"`
	Selector metav1.LabelSelector `json:"selector" doc:"Sync only the PVCs with these labels. Empty selects all."`
}

// HostClasses is the catalogue of host classes that the tenant is offered.
// With a selector or a mapping, only the classes that either one names are offered.
type HostClasses struct {
	Enabled  Mode                 `json:"enabled" validate:"oneof=auto true false"`
	Selector metav1.LabelSelector `json:"selector" doc:"Offer the host classes with these labels. With a selector or a mapping, only the classes that either one names are offered."`
	Mappings Mappings             `json:"mappings" doc:"Offer host classes under other names."`
	// Default is the tenant's name for its default class. Empty follows the host's.
	Default string `json:"default" validate:"omitempty,objectname" doc:"The virtual cluster's name for its default StorageClass. Empty follows the host's default."`
}

// Mappings gives host objects other names in the tenant.
type Mappings struct {
	// ByName maps a host name to a tenant name.
	ByName map[string]string `json:"byName" validate:"unique,dive,keys,objectname,endkeys,objectname" doc:"From the name on the host to the name in the virtual cluster."`
}

// Policy limits what the tenant's claims, volumes and classes may use, and says what a deletion does.
type Policy struct {
	AllowedHostPaths    []string `json:"allowedHostPaths" validate:"dive,hostdir,literal" doc:"Directories that hostPath and local PVs may use, matched by whole path segment. A pod can plant a symlink there, so use it only for trusted virtual clusters."`
	AllowedDrivers      []string `json:"allowedDrivers" validate:"dive,literal,driver" doc:"CSI drivers, or in-tree sources such as nfs, that PVs may use."`
	AllowedProvisioners []string `json:"allowedProvisioners" validate:"dive,literal,driver" doc:"Provisioners that StorageClasses may use. Such a StorageClass is outside the quotas of the offered ones. Always allowed: kubernetes.io/no-provisioner, and a StorageClass that repeats an offered one."`
	AllowedAnnotations  []string `json:"allowedAnnotations" validate:"dive,literal,labelkey" doc:"Annotations and labels of a PVC that give the host's storage driver an order, and may reach it unchanged. One that names a host object can then name any."`

	KeepDeleted KeepDeleted `json:"keepDeleted" doc:"Keep the disk of a deleted PVC for a while, so that volbridge undelete can bring it back."`
}

// KeepDeleted says how long the disks of deleted claims are kept, and how much of that holds new claims back.
type KeepDeleted struct {
	// For is a duration, such as 72h.
	For string `json:"for" validate:"period" doc:"How long the disk of a deleted PVC is kept, such as 72h. 0s is off."`
	// UpTo is a quantity, such as 500Gi, or empty.
	UpTo string `json:"upTo" validate:"omitempty,size" doc:"While more than this is kept for the virtual cluster, such as 500Gi, its new PVCs wait. No disk is deleted early. Empty is no bound."`
	// ByHost changes which rights the chart and inject grant.
	ByHost bool `json:"byHost" doc:"Rely on the host controller to keep the disks, so that the syncer gets no permission to patch PVs. A deletion then waits until that controller has the disk."`
}

// Default returns the settings that an empty file gives.
func Default() Settings {
	return Settings{
		APIVersion: APIVersion,
		Naming:     NamingVCluster,
		Policy:     Policy{KeepDeleted: KeepDeleted{For: "0s"}},
		Sync: Sync{
			ToHost: ToHost{PersistentVolumeClaims: Claims{Enabled: true}},
			FromHost: FromHost{
				Events:                  Switch{Enabled: true},
				StorageClasses:          HostClasses{Enabled: ModeAuto},
				VolumeAttributesClasses: AutoSwitch{Enabled: ModeAuto},
				VolumeSnapshotClasses:   AutoSwitch{Enabled: ModeAuto},
			},
		},
	}
}
