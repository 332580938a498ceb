package election

import (
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
)

// Standing is how a control plane stands to a tenant's data.
type Standing uint8

// The standings.
const (
	// Unknown has no beat to go by.
	Unknown Standing = iota
	// Owner has the host's latest beat.
	Owner
	// Behind lacks it. Its datastore was lost or rolled back, or it is a second control plane.
	Behind
	// Excluded has been seen beside a live owner, or has had the data handed away.
	Excluded
)

// sight is one look at both Leases.
type sight struct {
	// lease is the host's, or nil.
	lease  *coordinationv1.Lease
	owner  ownerMark
	tenant *tenantMark
}

// observer draws conclusions from a series of looks.
type observer struct {
	// missed is the beat that the tenant lacked at the last look, if that succeeded.
	missed string
	// version is that of the host's Lease, which has been the same since changedAt.
	version   string
	changedAt time.Time
	// renewed says that the Lease has been seen to change.
	renewed bool
}

func (o *observer) see(s sight, now time.Time) Standing {
	if s.lease != nil && s.lease.ResourceVersion != o.version {
		o.renewed, o.version, o.changedAt = o.version != "", s.lease.ResourceVersion, now
	}
	missed := o.missed
	o.missed = ""
	switch {
	case s.tenant != nil && s.tenant.Excluded:
		return Excluded
	case s.tenant == nil || s.owner.Beat == "":
		return Unknown
	case s.tenant.has(s.owner.Beat):
		return Owner
	case s.owner.HandedOver, s.tenant.has(s.owner.Ousted):
		return Excluded
	case missed != "" && missed != s.owner.Beat:
		// One beat may have gone with a datastore. A later one went to a control plane that is alive, and is not this one.
		return Excluded
	}
	o.missed = s.owner.Beat
	return Behind
}

// fail notes a look that failed. The tenant may come back on another datastore.
func (o *observer) fail() { o.missed = "" }

// vacant reports whether no one holds the Lease. It goes by our own clock, which need not agree with the holder's.
func (o *observer) vacant(s sight, now time.Time) bool {
	return holderOf(s.lease) == "" || now.Sub(o.changedAt) > durationOf(s.lease)
}
