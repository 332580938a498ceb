package disk_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/translate"
)

const volumeUID, claimUID = "volume", "claim"

func noon() time.Time { return time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC) }

func hostClaim(finalizers ...string) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: "home", Name: "data-x-shop-x-vc", UID: claimUID, Finalizers: finalizers}}
}

func volume(phase corev1.PersistentVolumePhase, policy corev1.PersistentVolumeReclaimPolicy) *corev1.PersistentVolume {
	return &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{UID: volumeUID},
		Spec:       corev1.PersistentVolumeSpec{PersistentVolumeReclaimPolicy: policy, ClaimRef: translate.IdentityOf(hostClaim()).ClaimRef()},
		Status:     corev1.PersistentVolumeStatus{Phase: phase},
	}
}

func pointedAt(ref *corev1.ObjectReference, host *corev1.PersistentVolume) *corev1.PersistentVolume {
	host.Spec.ClaimRef = ref
	return host
}

func ours(record translate.Record) *translate.Record {
	record.LastClaim = translate.Identity{Namespace: "shop", Name: "data"}
	return &record
}

func classify(sight disk.Sight) disk.Disk {
	sight.Readable, sight.Granted = true, disk.Edits
	return disk.Classify(translate.Tenant{Name: "vc", HostNamespace: "home", Naming: config.NamingVCluster}, sight)
}

func TestClassify(t *testing.T) {
	const bound, released, available = corev1.VolumeBound, corev1.VolumeReleased, corev1.VolumeAvailable
	none, held, note := translate.Record{}, translate.Record{Held: true}, &translate.DeletedClaim{}
	strangers := &corev1.ObjectReference{Namespace: "other", Name: "data", UID: "other"}
	for name, test := range map[string]struct {
		sight  disk.Sight
		state  disk.State
		hold   disk.Hold
		reach  disk.Reach
		policy corev1.PersistentVolumeReclaimPolicy
	}{
		"no volume":              {disk.Sight{}, disk.Gone, disk.NotHeld, disk.ReadOnly, disk.Delete},
		"bound":                  {disk.Sight{Host: volume(bound, disk.Delete), HostClaim: hostClaim(), ClaimRecord: &none}, disk.Bound, disk.NotHeld, disk.Edits, disk.Delete},
		"bound and held":         {disk.Sight{Host: volume(bound, disk.Retain), Record: &held, HostClaim: hostClaim(), ClaimRecord: &none}, disk.Bound, disk.NotHeld, disk.Edits, disk.Delete},
		"with a Retain to serve": {disk.Sight{Host: volume(bound, disk.Delete), HostClaim: hostClaim(translate.RetainFinalizer), ClaimRecord: &none}, disk.Bound, disk.NotHeld, disk.Edits, disk.Retain},
		"lent":                   {disk.Sight{Host: volume(bound, disk.Delete), HostClaim: hostClaim(), ClaimRecord: &none, Lent: true}, disk.Bound, disk.NotHeld, disk.ReadOnly, disk.Retain},
		"a neighbour's":          {disk.Sight{Host: volume(bound, disk.Delete), HostClaim: hostClaim()}, disk.Foreign, disk.NotHeld, disk.ReadOnly, disk.Delete},
		"given away":             {disk.Sight{Host: pointedAt(strangers, volume(released, disk.Retain)), Record: ours(held)}, disk.Foreign, disk.NotHeld, disk.ReadOnly, disk.Delete},
		"returned to the pool":   {disk.Sight{Host: pointedAt(nil, volume(available, disk.Retain)), Record: ours(none)}, disk.Free, disk.NotHeld, disk.ReadOnly, disk.Retain},
		"reserved":               {disk.Sight{Host: pointedAt(translate.Reservation("home"), volume(available, disk.Retain)), Record: &none}, disk.Reserved, disk.NotHeld, disk.Edits, disk.Retain},
		"retained":               {disk.Sight{Host: volume(released, disk.Retain), Record: ours(none)}, disk.Held, disk.ByPolicy, disk.Edits, disk.Retain},
		"retained with a note":   {disk.Sight{Host: volume(released, disk.Retain), Record: ours(translate.Record{Deleted: note})}, disk.Held, disk.ByPolicy, disk.Edits, disk.Retain},
		"kept":                   {disk.Sight{Host: volume(released, disk.Retain), Record: ours(translate.Record{Held: true, Deleted: note})}, disk.Held, disk.ForUndelete, disk.Edits, disk.Delete},
		"given up":               {disk.Sight{Host: volume(released, disk.Retain), Record: ours(translate.Record{Held: true, Discarded: noon()})}, disk.Held, disk.ForOthers, disk.Edits, disk.Delete},
		"its claim just went":    {disk.Sight{Host: volume(bound, disk.Retain), Record: ours(held)}, disk.Held, disk.Unasked, disk.Edits, disk.Delete},
		"failed":                 {disk.Sight{Host: volume(corev1.VolumeFailed, disk.Delete), Record: ours(none)}, disk.Held, disk.ByFailure, disk.Edits, disk.Delete},
		"being erased":           {disk.Sight{Host: volume(released, disk.Delete)}, disk.Reclaiming, disk.NotHeld, disk.ReadOnly, disk.Delete},
	} {
		if d := classify(test.sight); d.State != test.state || d.Hold != test.hold || d.Reach != test.reach || d.Policy() != test.policy {
			t.Errorf("%s: it is %s %s, with reach %d and policy %s", name, d.State, d.Hold, d.Reach, d.Policy())
		}
	}
	if d := disk.Classify(translate.Tenant{}, disk.Sight{HostClaim: hostClaim(), ClaimRecord: &none}); d.State != disk.Unseen || d.Facts(0, noon()).Policy != "" {
		t.Errorf("an unreadable volume is %s, with the facts %+v", d.State, d.Facts(0, noon()))
	}
}

func TestPromiseIsNeverCutShort(t *testing.T) {
	for name, test := range map[string]struct {
		unstarted      bool
		keepFor, after time.Duration
		want           bool
	}{
		"in time":                     {keepFor: time.Hour, after: time.Hour - 1, want: true},
		"over":                        {keepFor: time.Hour, after: time.Hour},
		"the setting was shortened":   {keepFor: time.Second, after: time.Minute, want: true},
		"the setting was lengthened":  {keepFor: 3 * time.Hour, after: 2 * time.Hour, want: true},
		"the setting is off":          {after: 1000 * time.Hour, want: true},
		"its host claim has not gone": {unstarted: true, keepFor: time.Hour, after: 1000 * time.Hour, want: true},
	} {
		note := &translate.DeletedClaim{At: noon(), Until: noon().Add(time.Hour), Unstarted: test.unstarted}
		d := classify(disk.Sight{Host: volume(corev1.VolumeReleased, disk.Retain), Record: ours(translate.Record{Held: true, Deleted: note})})
		if got := d.IsPromised(test.keepFor, noon().Add(test.after)); got != test.want {
			t.Errorf("%s: promised is %t", name, got)
		}
	}
}

func TestLeak(t *testing.T) {
	for name, test := range map[string]struct {
		host     *corev1.PersistentVolume
		released time.Duration
		failure  string
		want     bool
	}{
		"just released":        {host: volume(corev1.VolumeReleased, disk.Delete), released: time.Second},
		"long released":        {host: volume(corev1.VolumeReleased, disk.Delete), released: disk.ReclaimPatience, want: true},
		"since no one knows":   {host: volume(corev1.VolumeReleased, disk.Delete)},
		"its provisioner says": {host: volume(corev1.VolumeReleased, disk.Delete), failure: "no", want: true},
		"failed":               {host: volume(corev1.VolumeFailed, disk.Delete), want: true},
		"long bound":           {host: volume(corev1.VolumeBound, disk.Delete), released: time.Hour},
		"retained":             {host: volume(corev1.VolumeReleased, disk.Retain), released: time.Hour, failure: "no"},
	} {
		if test.released > 0 {
			test.host.Status.LastPhaseTransitionTime = new(metav1.NewTime(noon().Add(-test.released)))
		}
		if got := classify(disk.Sight{Host: test.host}).IsLeaked(test.failure, noon()); got != test.want {
			t.Errorf("%s: leaked is %t", name, got)
		}
	}
}
