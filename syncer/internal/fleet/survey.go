package fleet

import (
	"cmp"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/election"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// SyncerState says whether anything looks after a tenant's storage.
type SyncerState string

// The states.
const (
	// Running holds its Lease, and Stopped does not.
	Running SyncerState = "running"
	Stopped SyncerState = "stopped"
	// Departed is a tenant whose kubeconfig Secret has gone too, or of which nothing is left but volumes.
	Departed SyncerState = "departed"
	// Unknown has no Lease to go by.
	Unknown SyncerState = "unknown"
)

// Tenant is one tenant as the host has it. Its Name is empty if only a shortened claim name tells of it.
type Tenant struct {
	Namespace string      `json:"namespace"`
	Name      string      `json:"name"`
	Syncer    SyncerState `json:"syncer"`
	Version   string      `json:"version,omitempty"`
	Leader    string      `json:"leader,omitempty"`
	LastSeen  time.Time   `json:"lastSeen,omitzero"`
	Counts
	// Disks are the volumes that no claim holds.
	Disks []Disk `json:"disks,omitempty"`
	// HasCounts says that Stuck and Orphans are known.
	HasCounts bool `json:"hasCounts"`

	lease *coordinationv1.Lease
}

// Counts is what one tenant has, or all of them. Stuck and Orphans are the syncer's last word, but all claims of a departed
// tenant are orphans.
type Counts struct {
	Claims        int   `json:"claims"`
	Bytes         int64 `json:"bytes"`
	Stuck         int   `json:"stuck"`
	Orphans       int   `json:"orphans"`
	Retained      int   `json:"retained"`
	RetainedBytes int64 `json:"retainedBytes"`
	Kept          int   `json:"kept"`
	KeptBytes     int64 `json:"keptBytes"`
	// Inferred counts the retained disks that only a name gives to the tenant.
	Inferred int `json:"inferred"`
}

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	*c = Counts{
		c.Claims + other.Claims, c.Bytes + other.Bytes, c.Stuck + other.Stuck, c.Orphans + other.Orphans,
		c.Retained + other.Retained, c.RetainedBytes + other.RetainedBytes, c.Kept + other.Kept, c.KeptBytes + other.KeptBytes, c.Inferred + other.Inferred,
	}
}

// Disk is a volume that has outlived its claim.
type Disk struct {
	Volume string `json:"volume"`
	// Claim is the tenant's name for that claim, where it is known.
	Claim string `json:"claim,omitempty"`
	Bytes int64  `json:"bytes"`
	// KeptUntil is set on a disk that is kept for an undelete. It does not expire while no syncer runs with that setting.
	KeptUntil time.Time `json:"keptUntil,omitzero"`
	Inferred  bool      `json:"inferred,omitempty"`
}

// TenantOfLease returns the name of the tenant that a Lease is for, or "".
func TenantOfLease(lease *coordinationv1.Lease) string {
	if name, found := strings.CutPrefix(lease.Name, election.HostPrefix); found && len(validation.IsDNS1123Label(name)) == 0 {
		return name
	}
	return ""
}

// DefaultSecret is the Secret in which vCluster keeps a tenant's kubeconfig.
func DefaultSecret(tenant string) string { return "vc-" + tenant }

type survey struct {
	Host
	tenants map[types.NamespacedName]*Tenant
}

// Survey returns the tenants of a host, in order of name.
func Survey(host Host, now time.Time) []Tenant {
	s := survey{Host: host, tenants: map[types.NamespacedName]*Tenant{}}
	for i := range host.Leases {
		if name := TenantOfLease(&host.Leases[i]); name != "" {
			s.tenant(host.Leases[i].Namespace, name).lease = &host.Leases[i]
		}
	}
	for i := range host.Claims {
		s.addClaim(&host.Claims[i])
	}
	var unmarked []*corev1.PersistentVolume
	for i := range host.Volumes {
		volume := &host.Volumes[i]
		isLeft := volume.Status.Phase == corev1.VolumeFailed || volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimRetain
		if volume.Status.Phase != corev1.VolumeBound && isLeft && !s.addMarked(volume) {
			unmarked = append(unmarked, volume)
		}
	}
	names := map[string][]string{}
	for key := range s.tenants {
		names[key.Namespace] = append(names[key.Namespace], key.Name)
	}
	for _, volume := range unmarked {
		s.addInferred(volume, names)
	}
	tenants := []Tenant{}
	for _, t := range s.tenants {
		s.judge(t, now)
		slices.SortFunc(t.Disks, func(a, b Disk) int { return cmp.Or(cmp.Compare(a.Claim, b.Claim), cmp.Compare(a.Volume, b.Volume)) })
		tenants = append(tenants, *t)
	}
	slices.SortFunc(tenants, func(a, b Tenant) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return tenants
}

func (s survey) tenant(namespace, name string) *Tenant {
	key := types.NamespacedName{Namespace: namespace, Name: name}
	if s.tenants[key] == nil {
		s.tenants[key] = &Tenant{Namespace: namespace, Name: name}
	}
	return s.tenants[key]
}

func (s survey) covers(namespace string) bool {
	return len(s.Namespaces) == 0 || slices.Contains(s.Namespaces, namespace)
}

func (s survey) addClaim(claim *corev1.PersistentVolumeClaim) {
	if claim.Labels[translate.TenantLabel] == "" {
		return
	}
	if owner, record := translate.OwnerOf(claim, config.NamingVCluster, config.NamingSame); record != nil && !record.FromVCluster {
		s.tenant(owner.HostNamespace, owner.Name).Add(Counts{Claims: 1, Bytes: claim.Status.Capacity.Storage().Value()})
	}
}

// addMarked reports whether a volume has a record. A kept disk whose own policy is Retain counts as retained.
func (s survey) addMarked(volume *corev1.PersistentVolume) bool {
	owner, record := translate.OwnerOf(volume, config.NamingVCluster)
	if record == nil || record.FromVCluster {
		return volume.Labels[translate.TenantLabel] != ""
	}
	// A copy with no claimRef was returned to the host's pool.
	if !s.covers(owner.HostNamespace) || volume.Spec.ClaimRef == nil && record.Volume == nil {
		return true
	}
	t, disk := s.tenant(owner.HostNamespace, owner.Name), Disk{Volume: volume.Name, Bytes: volume.Spec.Capacity.Storage().Value()}
	if record.HeldBy.Name != "" {
		disk.Claim = record.HeldBy.Key().String()
	}
	if record.Deleted != nil && record.Moving {
		disk.KeptUntil = record.Deleted.Until
		t.Add(Counts{Kept: 1, KeptBytes: disk.Bytes})
	} else {
		t.Add(Counts{Retained: 1, RetainedBytes: disk.Bytes})
	}
	t.Disks = append(t.Disks, disk)
	return true
}

// addInferred gives a volume to the known tenant with the longest name that fits, or else to the one that the name spells.
func (s survey) addInferred(volume *corev1.PersistentVolume, known map[string][]string) {
	ref := translate.Referent(volume.Spec.ClaimRef)
	inferred := view.Infer(ref.Name)
	name := inferred.Tenant()
	if ref.UID == "" || !s.covers(ref.Namespace) || name == "" && (!inferred.IsShortened() || !strings.Contains(ref.Name, "-x-") && len(known[ref.Namespace]) == 0) {
		return
	}
	fitting := slices.DeleteFunc(slices.Clone(known[ref.Namespace]), func(name string) bool { return !inferred.Fits(name) })
	if len(fitting) == 1 || len(fitting) > 1 && !inferred.IsShortened() {
		name = slices.MaxFunc(fitting, func(a, b string) int { return len(a) - len(b) })
	}
	t, disk := s.tenant(ref.Namespace, name), Disk{Volume: volume.Name, Bytes: volume.Spec.Capacity.Storage().Value(), Inferred: true}
	if key, isSure := inferred.Claim(); isSure {
		disk.Claim = key.String()
	}
	t.Add(Counts{Retained: 1, RetainedBytes: disk.Bytes, Inferred: 1})
	t.Disks = append(t.Disks, disk)
}

// judge goes by the Secret with the tenant's kubeconfig, which goes with its control plane, while the Lease stays.
func (s survey) judge(t *Tenant, now time.Time) {
	secret, isNamed := DefaultSecret(t.Name), false
	if report := ReportOn(t.lease); report != nil {
		t.Version, t.Stuck, t.Orphans, t.HasCounts = report.Version, report.Stuck, report.Orphans, true
		if isNamed = report.Secret != ""; isNamed {
			secret, _, _ = strings.Cut(report.Secret, "/")
		}
	}
	if t.lease != nil && t.lease.Spec.RenewTime != nil {
		t.Leader, t.LastSeen = election.LeadershipOf(t.lease, now).Leader, t.lease.Spec.RenewTime.UTC()
	}
	exists, isKnown := false, false
	if s.Secrets != nil {
		exists, isKnown = s.Secrets(types.NamespacedName{Namespace: t.Namespace, Name: secret})
	}
	switch onlyVolumes := t.lease == nil && t.Claims == 0; {
	case t.Leader != "":
		t.Syncer = Running
	case isKnown && !exists && (isNamed || onlyVolumes):
		t.Syncer, t.Stuck, t.Orphans, t.HasCounts = Departed, 0, t.Claims, true
	case t.lease != nil:
		t.Syncer = Stopped
	default:
		t.Syncer = Unknown
	}
}
