package inspect

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/volbridge/volbridge/syncer/internal/fleet"
)

// Tenants is every tenant of a host at a glance.
type Tenants struct {
	Items  []fleet.Tenant `json:"items"`
	Totals fleetTotals    `json:"totals"`
	Notes  []string       `json:"notes,omitempty"`

	seesVolumes bool
	now         time.Time
}

type fleetTotals struct {
	Tenants int                       `json:"tenants"`
	Syncers map[fleet.SyncerState]int `json:"syncers"`
	fleet.Counts
}

// NewTenants sums up what was read of a host.
func NewTenants(host fleet.Host, now time.Time) Tenants {
	t := Tenants{Items: fleet.Survey(host, now), Notes: host.Notes, seesVolumes: host.SeesVolumes, now: now}
	t.Totals = fleetTotals{Tenants: len(t.Items), Syncers: map[fleet.SyncerState]int{}}
	for _, tenant := range t.Items {
		t.Totals.Syncers[tenant.Syncer]++
		t.Totals.Add(tenant.Counts)
	}
	if !host.SeesVolumes {
		t.Notes = append(t.Notes, "These credentials may not list persistentvolumes, so retained, kept and leaked disks are not shown.")
	}
	if n := t.Totals.Inferred; n > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("For %s (*), ownership is inferred from the name of the last PVC. -o wide lists each.", counted(n, "retained disk")))
	}
	if n := t.Totals.Held; n > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("A finalizer holds %s on the host, for a Retain that a syncer could not set. -o wide lists each PV: set Retain on it, or run `volbridge prune` if its PVC is an orphan.", counted(n, "PVC")))
	}
	if n := t.Totals.Leaked; n > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("The host has failed to delete %s. -o wide says why.", counted(n, "disk")))
	}
	if n := t.Totals.Unprotected; n > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("Deleting a host namespace would delete the disks of %s. %s -o wide lists them.", counted(n, "unprotected PVC"), protectionRemedy))
	}
	return t
}

const protectionRemedy = "The host controller, `volbridge host`, prevents that."

func sizeOf(bytes int64) string { return resource.NewQuantity(bytes, resource.BinarySI).String() }

// NeedAttention reports whether a syncer has stopped, or anything is stuck, orphaned, held or leaked.
func (t Tenants) NeedAttention() bool {
	return t.Totals.Syncers[fleet.Stopped]+t.Totals.Stuck+t.Totals.Orphans+t.Totals.Held+t.Totals.Leaked > 0
}

func (t Tenants) objects() (ids []identity) {
	for _, tenant := range t.Items {
		ids = append(ids, identity{Name: tenant.Namespace + "/" + tenant.Name})
	}
	return ids
}

func (t Tenants) writeText(p *printer) {
	if len(t.Items) == 0 {
		p.around("No virtual cluster has storage here.")
		p.notes(t.Notes)
		return
	}
	rows := []row{{cells: []string{"NAMESPACE", "NAME", "SYNCER", "VERSION", "PVCS", "SIZE", "STUCK", "ORPHANS", "RETAINED", "KEPT", "HELD", "LEAKED", "UNPROTECTED", "STORAGECLASSES"}}}
	disks := []row{{cells: []string{"NAMESPACE", "NAME", "HOST PV", "LAST PVC", "SIZE", "STATE"}}}
	unprotected := []row{{cells: []string{"NAMESPACE", "NAME", "PVC"}}}
	if p.Format == Wide {
		rows[0].cells = append(rows[0].cells, "LAST SEEN", "LEADER")
	}
	for _, tenant := range t.Items {
		rows = append(rows, row{cells: t.cellsOf(tenant, p.Format == Wide)})
		for _, disk := range tenant.Disks {
			disks = append(disks, row{cells: []string{tenant.Namespace, cmp.Or(tenant.Name, "?"), disk.Volume, orDash(disk.Claim), sizeOf(disk.Bytes), disk.State}})
		}
		for _, claim := range tenant.UnprotectedClaims {
			unprotected = append(unprotected, row{cells: []string{tenant.Namespace, tenant.Name, claim}})
		}
	}
	if p.NoHeaders {
		p.table(rows[1:])
	} else {
		p.table(rows)
		p.line("")
		p.wideTable("Disks that outlive their PVCs:", disks)
		p.wideTable("Unprotected PVCs:", unprotected)
		p.line(t.summary())
	}
	p.notes(t.Notes)
}

// wideTable prints a table that has more than its header, and only in the wide format.
func (p *printer) wideTable(heading string, rows []row) {
	if p.Format == Wide && len(rows) > 1 {
		p.line(heading)
		p.table(rows)
		p.line("")
	}
}

// classesOf sums what takes space, by class. The usages are in order of class.
func classesOf(tenant fleet.Tenant) string {
	var parts []string
	var bytes int64
	for i, usage := range tenant.Classes {
		if usage.State != fleet.Pending {
			bytes += usage.Bytes
		}
		if isLast := i+1 == len(tenant.Classes) || tenant.Classes[i+1].Class != usage.Class; isLast && bytes > 0 {
			parts, bytes = append(parts, cmp.Or(usage.Class, "(none)")+"="+sizeOf(bytes)), 0
		}
	}
	return orDash(strings.Join(parts, ","))
}

func (t Tenants) cellsOf(tenant fleet.Tenant, wide bool) []string {
	stuck, orphans, retained, kept, leaked, seen := "-", "-", "-", "-", "-", "-"
	if tenant.HasCounts {
		stuck, orphans = strconv.Itoa(tenant.Stuck), strconv.Itoa(tenant.Orphans)
	}
	if t.seesVolumes {
		retained, kept, leaked = withSize(tenant.Retained, tenant.RetainedBytes), withSize(tenant.Kept, tenant.KeptBytes), withSize(tenant.Leaked, tenant.LeakedBytes)
	}
	if tenant.Inferred > 0 {
		retained += "*"
	}
	if !tenant.LastSeen.IsZero() {
		seen = duration.HumanDuration(max(t.now.Sub(tenant.LastSeen), 0))
	}
	cells := []string{
		tenant.Namespace, cmp.Or(tenant.Name, "?"), string(tenant.Syncer), orDash(tenant.Version),
		strconv.Itoa(tenant.Claims), sizeOf(tenant.Bytes), stuck, orphans, retained, kept, strconv.Itoa(tenant.Held), leaked,
		strconv.Itoa(tenant.Unprotected), classesOf(tenant),
	}
	if wide {
		cells = append(cells, seen, orDash(tenant.Leader))
	}
	return cells
}

func withSize(count int, bytes int64) string {
	if count == 0 {
		return "0"
	}
	return fmt.Sprintf("%d (%s)", count, sizeOf(bytes))
}

func (t Tenants) summary() string {
	var states []string
	for _, state := range []fleet.SyncerState{fleet.Running, fleet.Paused, fleet.Stopped, fleet.Departed, fleet.Unknown, fleet.Absent} {
		if n := t.Totals.Syncers[state]; n > 0 {
			states = append(states, fmt.Sprint(n, " ", state))
		}
	}
	all := t.Totals
	text := fmt.Sprintf("%s (%s) with %s of %s: %d stuck, %s", counted(all.Tenants, "virtual cluster"), strings.Join(states, ", "),
		counted(all.Claims, "PVC"), sizeOf(all.Bytes), all.Stuck, counted(all.Orphans, "orphan"))
	if t.seesVolumes {
		text += fmt.Sprintf(", %s retained, %s kept", withSize(all.Retained, all.RetainedBytes), withSize(all.Kept, all.KeptBytes))
	}
	return text + "."
}
