package fleet

import (
	"cmp"
	"slices"
	"time"
)

// DiskState is what a disk, or a claim that has none, counts as.
type DiskState string

// The states. A claim is Pending for as long as it is not Bound.
const (
	Bound    DiskState = "bound"
	Pending  DiskState = "pending"
	Kept     DiskState = "kept"
	Retained DiskState = "retained"
	Leaked   DiskState = "leaked"
)

// Usage is what a tenant has of one host class in one state.
type Usage struct {
	Class  string    `json:"class"`
	State  DiskState `json:"state"`
	Claims int       `json:"claims"`
	Bytes  int64     `json:"bytes"`
}

func (t *Tenant) use(class string, state DiskState, bytes int64) {
	i, found := slices.BinarySearchFunc(t.Classes, Usage{Class: class, State: state}, func(a, b Usage) int {
		return cmp.Or(cmp.Compare(a.Class, b.Class), cmp.Compare(a.State, b.State))
	})
	if !found {
		t.Classes = slices.Insert(t.Classes, i, Usage{Class: class, State: state})
	}
	t.Classes[i].Claims++
	t.Classes[i].Bytes += bytes
}

// expiresAt notes when some data goes that was deleted on the host. The zero time is never.
func (t *Tenant) expiresAt(until time.Time) {
	if !until.IsZero() && (t.LossExpires.IsZero() || until.Before(t.LossExpires)) {
		t.LossExpires = until
	}
}
