package cluster

import (
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

const (
	// OverrideLifetime is how long a write that was undone is not tried again.
	OverrideLifetime = 5 * time.Minute

	// A controller undoes a write only after the server has answered, so all that shows is that we repeat ourselves.
	// Looking into each write would cost too much, and a scheduler that tries again makes us repeat ourselves slowly.
	repeatWindow  = time.Minute
	usualWrites   = 6
	fightingAfter = 20
)

// overrideLog remembers which of our writes were undone.
type overrideLog struct {
	mu        sync.Mutex
	overrides map[view.Ref]overridden
	// tallies are those of the window that began at windowStart, by the hash of a tallyKey, to save memory.
	tallies     map[uint64]tally
	seed        maphash.Seed
	windowStart time.Time
}

type overridden struct {
	// uid is "" for an object whose creation is undone.
	uid    types.UID
	fields []view.Override
	at     time.Time
}

type tallyKey struct {
	ref  view.Ref
	uid  types.UID
	verb plan.Verb
}

type tally struct {
	writes int
	// runs holds, by path, the value that was last written and how often in a row.
	runs map[string]run
}

type run struct {
	sent   string
	length int
}

// of returns the overrides that still hold. present looks up the object's UID.
func (l *overrideLog) of(ref view.Ref, present func() types.UID) []view.Override {
	l.mu.Lock()
	defer l.mu.Unlock()
	known, found := l.overrides[ref]
	if !found || time.Since(known.at) >= OverrideLifetime || known.uid != "" && known.uid != present() {
		return nil
	}
	return known.fields
}

// note holds a write against the server's answer, and reports whether it found an override.
// base is the object that the write was conditional on.
func (l *overrideLog) note(write plan.Write, base, result client.Object) bool {
	key := tallyKey{ref: write.Ref(), verb: write.Verb}
	if base != nil {
		key.uid = base.GetUID()
	}
	count := l.count(key)
	var found []view.Override
	// Servers fill in a new object, and stamp a new phase, so those answers always differ.
	if write.Verb == plan.Change || write.Verb == plan.ChangeStatus && (count.writes > 1 || result.GetResourceVersion() == base.GetResourceVersion()) {
		found = overriddenIn(result, write, base == write.Before)
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	if count.writes > usualWrites && len(found) == 0 {
		found = count.repeated(write.Changes())
	}
	known, isKnown := l.overrides[key.ref]
	if isKnown && known.uid == key.uid && time.Since(known.at) < OverrideLifetime {
		renewed := slices.Concat(write.Changes(), found)
		known.fields = slices.DeleteFunc(slices.Clone(known.fields), func(o view.Override) bool { return hasPath(renewed, o.Path) })
	} else {
		known = overridden{uid: key.uid}
	}
	if len(found) > 0 {
		known.fields, known.at = append(known.fields, found...), time.Now()
	}
	if len(known.fields) > 0 {
		l.overrides[key.ref] = known
	} else if key.uid != "" {
		delete(l.overrides, key.ref)
	}
	return len(found) > 0
}

func (l *overrideLog) count(key tallyKey) tally {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.windowStart) > repeatWindow {
		l.tallies, l.seed, l.windowStart = map[uint64]tally{}, maphash.MakeSeed(), time.Now()
		maps.DeleteFunc(l.overrides, func(_ view.Ref, known overridden) bool { return time.Since(known.at) >= OverrideLifetime })
	}
	hash := maphash.Comparable(l.seed, key)
	count := l.tallies[hash]
	if count.writes++; count.writes > usualWrites && count.runs == nil {
		count.runs = map[string]run{}
	}
	l.tallies[hash] = count
	return count
}

// repeated returns those of a write's changes that have been made too often in a row.
func (t tally) repeated(changes []view.Override) []view.Override {
	return slices.DeleteFunc(changes, func(change view.Override) bool {
		last := t.runs[change.Path]
		if last.sent != change.Sent {
			last = run{sent: change.Sent}
		}
		last.length++
		t.runs[change.Path] = last
		return last.length < fightingAfter
	})
}

// overriddenIn returns the fields that an answer has otherwise than they were written. If nothing came between the read
// and the write, that includes a change to the spec that the write only set off.
func overriddenIn(result client.Object, write plan.Write, direct bool) []view.Override {
	sent := write.After.DeepCopyObject().(client.Object)
	sent.SetResourceVersion(result.GetResourceVersion())
	sent.SetGeneration(result.GetGeneration())
	if plan.Same(sent, result) {
		return nil
	}
	changes := write.Changes()
	return slices.DeleteFunc(plan.Differences(write.FieldsOf(sent), write.FieldsOf(result)), func(o view.Override) bool {
		// An older server drops the fields that it does not know, which is no one's fault.
		unknown := o.Got == "" && !strings.HasPrefix(o.Path, "metadata.")
		setOff := direct && strings.HasPrefix(o.Path, "spec.")
		return unknown || !setOff && !hasPath(changes, o.Path)
	})
}

func hasPath(fields []view.Override, path string) bool {
	return slices.ContainsFunc(fields, func(o view.Override) bool { return o.Path == path })
}

// Overrides implements view.Reader.
func (r *Reader) Overrides(ref view.Ref) []view.Override {
	return r.clusters.overrideLog.of(ref, func() types.UID {
		if obj := r.clusters.mirrorOf(ref).get(ref.Key); obj != nil {
			return obj.GetUID()
		}
		return ""
	})
}
