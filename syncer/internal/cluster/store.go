package cluster

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Change is one object's passage from one state to the next. Old or New is nil if it was made or has gone.
type Change struct {
	Ref      view.Ref
	Old, New client.Object
	// Terms are those under which the object was, or is now, found.
	Terms []string
	// Listed says that a list found the object, or found it gone. It need not differ from what was there.
	Listed bool
}

// store is our copy of one collection. It takes our own writes as soon as they are answered,
// so that a decision never has to wait for, or trip over, the watch's echo of them.
type store struct {
	view.Collection
	of  *kind.Description
	env *view.Env

	// recent holds the decoded form of the entries that were last used.
	recent *lru.Cache

	mu      sync.RWMutex
	objects map[types.NamespacedName]*entry
	index   map[string][]*entry
	// version is how far the watch has come.
	version string
	// epoch counts lists. Versions from before a list cannot be compared with those after: the datastore may be another.
	epoch int
}

func newStore(side view.Side, of *kind.Description, env *view.Env) *store {
	return &store{
		Collection: view.Collection{Side: side, Kind: of.Kind()}, of: of, env: env,
		recent: lru.New(recentEntries), objects: map[types.NamespacedName]*entry{}, index: map[string][]*entry{},
	}
}

// trim drops what no decision reads. None of it is lost on a server: the host only gets patches, and an update
// without managed fields keeps those that are there.
func (s *store) trim(obj client.Object) client.Object {
	view.TrimManagedFields(obj)
	obj.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
	if s.Side == view.Host && s.of.Trim != nil {
		return s.of.Trim(s.env, obj)
	}
	return obj
}

func (s *store) get(key types.NamespacedName) client.Object {
	s.mu.RLock()
	found := s.objects[key]
	s.mu.RUnlock()
	return s.unpack(found)
}

// versionOf returns "" for an object that is absent.
func (s *store) versionOf(key types.NamespacedName) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if found := s.objects[key]; found != nil {
		return found.version
	}
	return ""
}

func (s *store) find(term string) []client.Object {
	s.mu.RLock()
	found := slices.Clone(s.index[term])
	s.mu.RUnlock()
	// What a query finds, the next claim's query finds too, however many that is. A lone object has only found itself.
	for _, e := range found {
		if len(found) > 1 && s.of.Sides != kind.HostIndexOnly && e.pinned.Load() == nil {
			e.pinned.Store(new(s.unpack(e)))
		}
	}
	return s.unpackByName(found)
}

func (s *store) all() []client.Object {
	s.mu.RLock()
	all := slices.Collect(maps.Values(s.objects))
	s.mu.RUnlock()
	return s.unpackByName(all)
}

// each yields the objects in no order, and has only one decoded at a time.
func (s *store) each(yield func(client.Object) bool) {
	s.mu.RLock()
	all := slices.Collect(maps.Values(s.objects))
	s.mu.RUnlock()
	for _, e := range all {
		if !yield(s.unpack(e)) {
			return
		}
	}
}

func (s *store) unpackByName(entries []*entry) []client.Object {
	objects := make([]client.Object, len(entries))
	for i, e := range entries {
		objects[i] = s.unpack(e)
	}
	slices.SortFunc(objects, byName)
	return objects
}

func byName(a, b client.Object) int {
	return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
}

func (s *store) size() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.objects)
}

func (s *store) isListed() bool { return s.currentEpoch() > 0 }

func (s *store) currentEpoch() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.epoch
}

// replace takes the result of a list, and reports every object that was there before or is there now.
func (s *store) replace(entries []*entry, version string, report func(Change)) {
	s.mu.Lock()
	before := s.objects
	s.objects, s.index = make(map[types.NamespacedName]*entry, len(entries)), map[string][]*entry{}
	for _, e := range entries {
		s.set(e.key, e)
	}
	s.version = version
	s.epoch++
	s.mu.Unlock()
	for _, e := range entries {
		report(s.change(e.key, before[e.key], e))
		delete(before, e.key)
	}
	for key, gone := range before {
		report(s.change(key, gone, nil))
	}
}

// observe takes an event from the watch. It is no change if one of our writes has put that version, or a later one, here.
func (s *store) observe(obj client.Object, gone bool) (Change, bool) {
	key := client.ObjectKeyFromObject(obj)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.version = obj.GetResourceVersion()
	if have := s.objects[key]; have != nil {
		order, err := resourceversion.CompareResourceVersion(have.version, s.version)
		if err == nil && (order > 0 || order == 0 && !gone) {
			return Change{}, false
		}
	}
	var next *entry
	if !gone {
		next = s.pack(obj)
	}
	return s.change(key, s.set(key, next), next), true
}

// wrote takes the answer to a write that began in an epoch. If the watch has passed that version,
// the object may have been deleted since, and must not come back.
func (s *store) wrote(obj client.Object, epoch int) (Change, bool) {
	key := client.ObjectKeyFromObject(obj)
	s.mu.Lock()
	defer s.mu.Unlock()
	if epoch != s.epoch || !isLater(obj.GetResourceVersion(), s.version) {
		return Change{}, false
	}
	if have := s.objects[key]; have != nil && !isLater(obj.GetResourceVersion(), have.version) {
		return Change{}, false
	}
	next := s.pack(obj)
	return s.change(key, s.set(key, next), next), true
}

func isLater(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order > 0
}

// set puts an entry, or with nil none, in the place of the one that it returns.
func (s *store) set(key types.NamespacedName, next *entry) (old *entry) {
	if old = s.objects[key]; old != nil {
		for _, term := range old.terms {
			if s.index[term] = slices.DeleteFunc(s.index[term], func(e *entry) bool { return e == old }); len(s.index[term]) == 0 {
				delete(s.index, term)
			}
		}
		delete(s.objects, key)
	}
	if next != nil {
		s.objects[key] = next
		for _, term := range next.terms {
			s.index[term] = append(s.index[term], next)
		}
	}
	return old
}

func (s *store) change(key types.NamespacedName, old, next *entry) Change {
	change := Change{Ref: view.Ref{Collection: s.Collection, Key: key}, Old: s.unpack(old), New: s.unpack(next)}
	if old != nil {
		s.recent.Remove(old)
		change.Terms = append(change.Terms, old.terms...)
	}
	if next != nil {
		change.Terms = append(change.Terms, next.terms...)
	}
	return change
}
