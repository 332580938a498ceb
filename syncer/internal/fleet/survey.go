package fleet

import (
	"cmp"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/election"
)

// SyncerState says whether anything looks after a tenant's storage.
type SyncerState string

// The states.
const (
	// Running holds its Lease, and Stopped does not.
	Running SyncerState = "running"
	Stopped SyncerState = "stopped"
	// Paused is a vCluster whose control plane is scaled to zero.
	Paused SyncerState = "paused"
	// Departed is a tenant whose kubeconfig Secret has gone too, or of which nothing is left but volumes.
	Departed SyncerState = "departed"
	// Unknown has no Lease to go by.
	Unknown SyncerState = "unknown"
	// Absent is a vCluster of which the host has nothing of ours.
	Absent SyncerState = "absent"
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
	// Disks are the volumes that no claim holds, and those of Held claims.
	Disks []Disk `json:"disks,omitempty"`
	// Classes is what the tenant has of each host class.
	Classes []Usage `json:"classes,omitempty"`
	// UnprotectedClaims are the tenant's names for the claims that Unprotected counts.
	UnprotectedClaims []string `json:"unprotectedClaims,omitempty"`
	// LossExpires is when the next data goes that was deleted on the host.
	LossExpires time.Time `json:"lossExpires,omitzero"`
	Snapshots   Snapshots `json:"-"`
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
	// Held counts the claims that our finalizer holds for a Retain which could not be set on their volumes.
	Held int `json:"held"`
	// Leaked counts the disks that the host was to delete, and has not.
	Leaked      int   `json:"leaked"`
	LeakedBytes int64 `json:"leakedBytes"`
	// Unprotected counts the Bound claims whose disks would be deleted with the host namespace.
	Unprotected int `json:"unprotected"`
}

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	*c = Counts{
		c.Claims + other.Claims, c.Bytes + other.Bytes, c.Stuck + other.Stuck, c.Orphans + other.Orphans,
		c.Retained + other.Retained, c.RetainedBytes + other.RetainedBytes, c.Kept + other.Kept, c.KeptBytes + other.KeptBytes, c.Inferred + other.Inferred,
		c.Held + other.Held, c.Leaked + other.Leaked, c.LeakedBytes + other.LeakedBytes, c.Unprotected + other.Unprotected,
	}
}

// Disk is a volume that has outlived its claim, or is to.
type Disk struct {
	Volume string `json:"volume"`
	// Claim is the tenant's name for that claim, where it is known.
	Claim string `json:"claim,omitempty"`
	Bytes int64  `json:"bytes"`
	// KeptUntil is set on a disk that is kept for an undelete. It does not expire while neither the host controller runs,
	// nor a syncer with that setting.
	KeptUntil time.Time `json:"keptUntil,omitzero"`
	Inferred  bool      `json:"inferred,omitempty"`
	// State says where the disk stands, and why.
	State string `json:"state"`
	// Leaked is set on a disk that the host was to delete.
	Leaked bool `json:"leaked,omitempty"`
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

// SecretOf names the Secret with a tenant's kubeconfig, going by its syncer's report if there is one.
func SecretOf(tenant string, report *Report) string {
	if report == nil || report.Secret == "" {
		return DefaultSecret(tenant)
	}
	name, _, _ := strings.Cut(report.Secret, "/")
	return name
}

type survey struct {
	Host
	tenants map[types.NamespacedName]*Tenant
	// exposed holds the Bound volumes that do not say Retain.
	exposed sets.Set[string]
	now     time.Time
}

// Survey returns the tenants of a host, in order of name.
func Survey(host Host, now time.Time) []Tenant {
	s := survey{Host: host, tenants: map[types.NamespacedName]*Tenant{}, exposed: sets.New[string](), now: now}
	for i := range host.Leases {
		if name := TenantOfLease(&host.Leases[i]); name != "" {
			s.tenant(host.Leases[i].Namespace, name).lease = &host.Leases[i]
		}
	}
	var unmarked []*corev1.PersistentVolume
	for volume := range host.Volumes {
		switch {
		case volume.Status.Phase != corev1.VolumeBound && !s.addMarked(volume):
			unmarked = append(unmarked, volume)
		case volume.Spec.PersistentVolumeReclaimPolicy != disk.Retain:
			s.exposed.Insert(volume.Name)
		}
	}
	for claim := range host.Claims {
		s.addClaim(claim)
	}
	if host.Snapshots != nil {
		for snapshot := range host.Snapshots {
			s.addSnapshot(snapshot)
		}
		for content := range host.Contents {
			s.addContent(content)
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
		s.judge(t)
		slices.SortFunc(t.Disks, func(a, b Disk) int { return cmp.Or(cmp.Compare(a.Claim, b.Claim), cmp.Compare(a.Volume, b.Volume)) })
		slices.Sort(t.UnprotectedClaims)
		tenants = append(tenants, *t)
	}
	for _, key := range host.VClusters {
		if s.tenants[key] == nil {
			tenants = append(tenants, Tenant{Namespace: key.Namespace, Name: key.Name, Syncer: Absent})
		}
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

// judge goes by the Secret with the tenant's kubeconfig, which goes with its control plane, while the Lease stays.
func (s survey) judge(t *Tenant) {
	report := ReportOn(t.lease)
	secret, isNamed := SecretOf(t.Name, report), report != nil && report.Secret != ""
	if report != nil {
		t.Version, t.Stuck, t.Orphans, t.HasCounts = report.Version, report.Stuck, report.Orphans, true
	}
	if t.lease != nil && t.lease.Spec.RenewTime != nil {
		t.Leader, t.LastSeen = election.LeadershipOf(t.lease, s.now).Leader, t.lease.Spec.RenewTime.UTC()
	}
	exists, isKnown := false, false
	if s.Secrets != nil {
		exists, isKnown = s.Secrets(types.NamespacedName{Namespace: t.Namespace, Name: secret})
	}
	switch onlyVolumes := t.lease == nil && t.Claims == 0; {
	case s.Paused.Has(types.NamespacedName{Namespace: t.Namespace, Name: t.Name}):
		t.Syncer = Paused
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
