// Package world is what a decision may know: the settings, our rights, and a view of both clusters.
package world

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/convert"
	"github.com/volbridge/volbridge/translate"
)

// Rights is what the host lets us do.
type Rights struct {
	ReadClaims, WriteClaims                bool
	ReadVolumes, PatchVolumes, MakeVolumes bool
	ReadClasses, MakeClasses               bool
	ReadEvents, HoldLease                  bool

	// APIs are the optional kinds that the host serves, and Read those of them that we may read.
	APIs                          APIs
	Read                          KindSet
	WriteSnapshots, PatchContents bool
}

// Env is what stays the same from one decision to the next.
type Env struct {
	Names    convert.Tenant
	Settings config.Settings
	Rights   Rights
	// TenantMinor is the tenant's Kubernetes minor version. An older API drops some fields, and refuses some edits.
	TenantMinor int
	TenantAPIs  APIs
	// Excluded says that another control plane owns the data, and Unguarded that we sync without a Lease that would tell.
	Excluded, Unguarded bool

	claimSelector, classSelector labels.Selector
	loans                        map[types.NamespacedName]types.NamespacedName
}

// NewEnv returns an Env, or an error if a selector in the settings is not valid.
func NewEnv(name, hostNamespace string, settings config.Settings, rights Rights, tenantMinor int) (*Env, error) {
	claims, err := metav1.LabelSelectorAsSelector(&settings.Sync.ToHost.PersistentVolumeClaims.Selector)
	if err != nil {
		return nil, err
	}
	classes, err := metav1.LabelSelectorAsSelector(&settings.Sync.FromHost.StorageClasses.Selector)
	if err != nil {
		return nil, err
	}
	return &Env{
		Names:    convert.NewTenant(translate.Tenant{Name: name, HostNamespace: hostNamespace, Naming: settings.Naming}),
		Settings: settings, Rights: rights, TenantMinor: tenantMinor,
		claimSelector: claims, classSelector: classes, loans: loans(settings),
	}, nil
}

// Selects reports whether the claim selector lets a claim through.
func (e *Env) Selects(claim metav1.Object) bool {
	return e.claimSelector.Matches(labels.Set(claim.GetLabels()))
}

// ClassSelector picks the host classes to offer. It is empty if the settings give none.
func (e *Env) ClassSelector() labels.Selector {
	return e.classSelector
}

// ClaimNamespace is the host namespace that our claims are in, or "" for any.
func (e *Env) ClaimNamespace() string {
	if e.Names.Naming == config.NamingSame {
		return metav1.NamespaceAll
	}
	return e.Names.HostNamespace
}

// HostNamespaceOf is the host namespace in which we read a kind, or "" for all.
func (e *Env) HostNamespaceOf(kind Kind) string {
	if kind == Claim || kind == Snapshot || kind == Event {
		return e.ClaimNamespace()
	}
	return metav1.NamespaceAll
}

// CanHoldClaims reports whether a host namespace may hold claims of ours.
func (e *Env) CanHoldClaims(namespace string) bool {
	return e.ClaimNamespace() == metav1.NamespaceAll || e.ClaimNamespace() == namespace
}

// SyncsClaims reports whether we may make and change claims on the host.
func (e *Env) SyncsClaims() bool {
	return e.Settings.Sync.ToHost.PersistentVolumeClaims.Enabled && e.Rights.WriteClaims
}

// EditsVolumes reports whether the tenant's edits may reach host volumes.
func (e *Env) EditsVolumes() bool {
	return e.Settings.Sync.ToHost.PersistentVolumes.Enabled && e.Rights.PatchVolumes
}

// SyncsVolumes reports whether the tenant may make volumes.
func (e *Env) SyncsVolumes() bool {
	return e.EditsVolumes() && e.Rights.MakeVolumes
}

// SyncsClasses reports whether the tenant may make classes.
func (e *Env) SyncsClasses() bool {
	return e.Settings.Sync.ToHost.StorageClasses.Enabled && e.Rights.MakeClasses
}
