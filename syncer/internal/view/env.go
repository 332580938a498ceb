// Package view is what a decision may know: the settings, our rights, and a view of both clusters.
package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/translate"
)

// Env is what stays the same from one decision to the next.
type Env struct {
	Names    translate.Translator
	Settings config.Settings
	Access   map[Kind]Access
	// MayLease says that the host lets us hold the tenant's Lease.
	MayLease bool
	// TenantMinor is the tenant's Kubernetes minor version. An older API drops some fields, and refuses some edits.
	TenantMinor int
	// VirtualNode is the one that the settings name or, failing that, any that the tenant was found to have.
	VirtualNode translate.VirtualNode
	// Guard and Binder are the parts that change, and are shared with clones.
	Guard  *Guard
	Binder *Binder

	// IsCommand says that the decisions are only shown to a person, or made at their word. Such a process reads all that
	// it may, and tells what it can only infer.
	IsCommand bool
	// IsHost says that this is the host controller, for which KeepFor is --keep-for. It has no tenant, until View.OfOwner gives it one.
	IsHost bool
	// KeepFor and KeepUpTo, in bytes, are policy.keepDeleted. Each is 0 if it is not set.
	KeepFor  time.Duration
	KeepUpTo int64

	claimSelector labels.Selector
	catalogues    map[Kind]Catalogue
	loans         map[types.NamespacedName]types.NamespacedName
}

// NewEnv returns an Env, or an error if the settings are not valid.
func NewEnv(name, hostNamespace string, settings config.Settings, tenantMinor int) (*Env, error) {
	claims, err := metav1.LabelSelectorAsSelector(&settings.Sync.ToHost.PersistentVolumeClaims.Selector)
	if err != nil {
		return nil, err
	}
	classes, err := catalogues(settings.Sync.FromHost)
	if err != nil {
		return nil, err
	}
	keepFor, periodErr := time.ParseDuration(cmp.Or(settings.Policy.KeepDeleted.For, "0s"))
	keepUpTo, boundErr := resource.ParseQuantity(cmp.Or(settings.Policy.KeepDeleted.UpTo, "0"))
	if err := cmp.Or(periodErr, boundErr); err != nil {
		return nil, fmt.Errorf("policy.keepDeleted: %w", err)
	}
	return &Env{
		KeepFor: keepFor, KeepUpTo: keepUpTo.Value(),
		Names:    translate.NewTranslator(translate.Tenant{Name: name, HostNamespace: hostNamespace, Naming: settings.Naming}),
		Settings: settings, Access: map[Kind]Access{}, TenantMinor: tenantMinor, Guard: &Guard{}, Binder: &Binder{},
		VirtualNode:   settings.Sync.FromHost.VirtualNode.Labels,
		claimSelector: claims, catalogues: classes, loans: loans(settings),
	}, nil
}

// NewHostEnv returns the host controller's Env.
func NewHostEnv(keepFor time.Duration) *Env {
	return &Env{
		IsHost: true, KeepFor: keepFor, MayLease: true, Binder: &Binder{},
		Names: translate.NewTranslator(translate.Tenant{Naming: config.NamingSame}), Settings: config.Default(), Access: map[Kind]Access{},
	}
}

// Clone returns an Env whose Access can be changed.
func (e *Env) Clone() *Env {
	clone := *e
	clone.Access = maps.Clone(e.Access)
	return &clone
}

// Selects reports whether the claim selector lets a claim through.
func (e *Env) Selects(claim metav1.Object) bool {
	return e.claimSelector.Matches(labels.Set(claim.GetLabels()))
}

// SelectsAll reports whether the claim selector is empty.
func (e *Env) SelectsAll() bool { return e.claimSelector.Empty() }

// ClaimNamespace is the host namespace that our claims are in, or "" for any.
func (e *Env) ClaimNamespace() string {
	if e.Names.Naming == config.NamingSame {
		return metav1.NamespaceAll
	}
	return e.Names.HostNamespace
}

// Serves reports whether a cluster has the API of a kind that the settings want.
func (e *Env) Serves(side Side, kind Kind) bool {
	return e.Access[kind].Version[side] != ""
}

// Watches reports whether we read a kind in a cluster at all.
func (e *Env) Watches(side Side, kind Kind) bool {
	return e.Access[kind].Watched[side]
}

// IsClaimNamespace reports whether a host namespace may hold claims of ours.
func (e *Env) IsClaimNamespace(namespace string) bool {
	return e.ClaimNamespace() == metav1.NamespaceAll || e.ClaimNamespace() == namespace
}

// SyncsClaims reports whether we may make and change claims on the host.
func (e *Env) SyncsClaims() bool {
	return e.Settings.Sync.ToHost.PersistentVolumeClaims.Enabled && e.Access[Claim].Make
}

// EditsVolumes reports whether the tenant's edits may reach host volumes.
func (e *Env) EditsVolumes() bool {
	return e.Settings.Sync.ToHost.PersistentVolumes.Enabled && e.Access[Volume].Patch && e.Access[Claim].Read
}

// VolumeReach returns the most that may be written to a host volume of ours.
func (e *Env) VolumeReach() disk.Reach {
	switch {
	case e.EditsVolumes():
		return disk.Edits
	case e.Access[Volume].Patch && e.Access[Claim].Read:
		return disk.Holds
	}
	return disk.ReadOnly
}

// SyncsVolumes reports whether the tenant may make volumes.
func (e *Env) SyncsVolumes() bool {
	return e.EditsVolumes() && e.Access[Volume].Make
}

// FollowsOwnVolumes reports whether the syncer can do without hearing of the host's other volumes. The fence for the
// tenant's own volumes must know them all, and so must a scheduler in the tenant.
func (e *Env) FollowsOwnVolumes() bool {
	return !e.IsCommand && !e.IsHost && !e.Settings.Sync.ToHost.PersistentVolumes.Enabled && !e.Settings.Sync.FromHost.CSINodes.Enabled
}

// SyncsClasses reports whether the tenant may make classes.
func (e *Env) SyncsClasses() bool {
	return e.Settings.Sync.ToHost.StorageClasses.Enabled && e.Access[Class].Make
}

// RewriteHostNames rewrites words of the host's: the host names of some claims or snapshots, and whatever else
// more maps from the host's spelling to the tenant's. What has the form of a credential is left out.
func (e *Env) RewriteHostNames(text string, keys []types.NamespacedName, more map[string]string) string {
	names := map[string]string{}
	maps.Copy(names, more)
	for _, key := range keys {
		if host := e.Names.HostKey(key); key.Name != "" {
			names[host.String()], names[host.Name] = key.String(), key.Name
		}
	}
	var oldNew []string
	for _, host := range slices.SortedFunc(maps.Keys(names), func(a, b string) int { return len(b) - len(a) }) {
		oldNew = append(oldNew, host, names[host])
	}
	return translate.Redact(strings.NewReplacer(oldNew...).Replace(text), nil, nil)
}

// WithRecord returns a copy of a host object that has another record, and no other change.
func (e *Env) WithRecord(host client.Object, record translate.Record) client.Object {
	changed := host.DeepCopyObject().(client.Object)
	e.Names.Store(changed, record)
	return changed
}
