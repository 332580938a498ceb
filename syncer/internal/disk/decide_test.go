package disk_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	"github.com/volbridge/volbridge/syncer/internal/disk"
)

func givenUp() disk.Facts {
	return disk.Facts{Objects: []types.UID{volumeUID}, HasData: true, Created: noon(), Asked: true, Policy: disk.Delete, Searched: true, Fresh: true}
}

func erases(permit disk.Permit) bool {
	return permit.Allows(volume(corev1.VolumeReleased, disk.Retain), volume(corev1.VolumeReleased, disk.Delete))
}

func TestDecide(t *testing.T) {
	sharer, retainer := []disk.Sharer{{Name: "a"}}, []disk.Sharer{{Name: "a"}, {Name: "b", Retains: true}}
	for name, test := range map[string]struct {
		change func(*disk.Facts)
		fate   disk.Fate
		wait   disk.Wait
		erases bool
	}{
		"given up":                 {change: func(*disk.Facts) {}, fate: disk.Destroyed, erases: true},
		"read from a cache":        {change: func(f *disk.Facts) { f.Fresh = false }, fate: disk.Destroyed},
		"no one looked for others": {change: func(f *disk.Facts) { f.Searched = false }, fate: disk.Destroyed},
		"an unreadable policy":     {change: func(f *disk.Facts) { f.Policy = "" }, fate: disk.LeftToHost, erases: true},
		"nothing known":            {change: func(f *disk.Facts) { *f = disk.Facts{HasData: true} }, fate: disk.Untouched},
		"no disk":                  {change: func(f *disk.Facts) { f.HasData, f.Copies = false, []string{"a"} }, fate: disk.NoData},
		"not asked":                {change: func(f *disk.Facts) { f.Asked = false }, fate: disk.Untouched},
		"Retain":                   {change: func(f *disk.Facts) { f.Policy, f.Promised = disk.Retain, true }, fate: disk.Retained},
		"Retain that needs a PVC":  {change: func(f *disk.Facts) { f.Policy, f.NeedsClaim = disk.Retain, true }, fate: disk.Orphaned},
		"promised":                 {change: func(f *disk.Facts) { f.Promised, f.Sharers = true, sharer }, fate: disk.Kept},
		"promised, with no patch":  {change: func(f *disk.Facts) { f.Promised, f.NeedsClaimToUndelete = true, true }, fate: disk.Orphaned},
		"shared":                   {change: func(f *disk.Facts) { f.Sharers = sharer }, fate: disk.Deferred},
		"shared, with no patch":    {change: func(f *disk.Facts) { f.Sharers, f.NeedsClaim = sharer, true }, fate: disk.Orphaned},
		"shared with a Retain":     {change: func(f *disk.Facts) { f.Promised, f.Sharers = true, retainer }, fate: disk.Retained},
		"asked for":                {change: func(f *disk.Facts) { f.Askers = []string{"a"} }, fate: disk.Deferred},
		"being copied":             {change: func(f *disk.Facts) { f.Copies, f.InUse = []string{"a"}, true }, fate: disk.Destroyed, wait: disk.ForCopies},
		"in use":                   {change: func(f *disk.Facts) { f.InUse = true }, fate: disk.Destroyed, wait: disk.ForUsers},
		"the Lease is lost":        {change: func(f *disk.Facts) { f.Ownership.Lost = true }, fate: disk.Destroyed, wait: disk.ForLease},
		"made before a takeover":   {change: func(f *disk.Facts) { f.Ownership.TakenOver = noon() }, fate: disk.Destroyed, wait: disk.ForHandover},
		"made after that takeover": {change: func(f *disk.Facts) { f.Ownership.TakenOver = noon().Add(-time.Second) }, fate: disk.Destroyed, erases: true},
	} {
		f := givenUp()
		test.change(&f)
		if got := disk.Decide(f); got.Fate != test.fate || got.Wait != test.wait || erases(got.Permit) != test.erases {
			t.Errorf("%s: got fate %d, wait %d, a permit to erase: %t; want %d, %d, %t", name, got.Fate, got.Wait, erases(got.Permit), test.fate, test.wait, test.erases)
		}
	}
}

func TestAnyOneReasonKeepsTheDataWhateverElseHolds(t *testing.T) {
	reasons := []func(*disk.Facts){
		func(f *disk.Facts) { f.Asked = false },
		func(f *disk.Facts) { f.Policy = disk.Retain },
		func(f *disk.Facts) { f.Promised = true },
		func(f *disk.Facts) { f.Ownership.Lost = true },
		func(f *disk.Facts) { f.Ownership.TakenOver = noon() },
		func(f *disk.Facts) { f.InUse = true },
		func(f *disk.Facts) { f.Copies = []string{"a"} },
		func(f *disk.Facts) { f.Askers = []string{"a"} },
		func(f *disk.Facts) { f.Sharers = []disk.Sharer{{}} },
		func(f *disk.Facts) { f.Searched = false },
		func(f *disk.Facts) { f.Fresh = false },
	}
	facts := rapid.Custom(func(t *rapid.T) disk.Facts {
		f := givenUp()
		f.Policy = rapid.SampledFrom([]corev1.PersistentVolumeReclaimPolicy{"", disk.Delete}).Draw(t, "policy")
		f.NeedsClaim, f.NeedsClaimToUndelete = rapid.Bool().Draw(t, "needs its claim"), rapid.Bool().Draw(t, "for an undelete")
		for _, reason := range rapid.SliceOfN(rapid.SampledFrom(reasons), 1, 4).Draw(t, "reasons") {
			reason(&f)
		}
		return f
	})
	for seed := range 500 {
		if f := facts.Example(seed); erases(disk.Decide(f).Permit) {
			t.Fatalf("%+v gives a permit to erase", f)
		}
	}
}
