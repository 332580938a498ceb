package cluster

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/world"
)

// Change is one object's passage from one state to the next. Old or New is nil if it was made or has gone.
type Change struct {
	Ref      world.Ref
	Old, New client.Object
	// Terms are those under which the object was, or is now, found.
	Terms []string
}

// store is our copy of one collection. It takes our own writes as soon as they are answered,
// so that a decision never has to wait for, or trip over, the watch's echo of them.
type store struct {
	world.Collection
	env *world.Env

	mu      sync.RWMutex
	objects map[types.NamespacedName]client.Object
	index   map[string]sets.Set[types.NamespacedName]
	// version is how far the watch has come.
	version string
	// epoch counts lists. Versions from before a list cannot be compared with those after: the datastore may be another.
	epoch int
}

func newStore(c world.Collection, env *world.Env) *store {
	return &store{Collection: c, env: env, objects: map[types.NamespacedName]client.Object{}, index: map[string]sets.Set[types.NamespacedName]{}}
}

func (s *store) get(key types.NamespacedName) client.Object {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.objects[key]
}

func (s *store) find(term string) []client.Object {
	s.mu.RLock()
	found := make([]client.Object, 0, len(s.index[term]))
	for key := range s.index[term] {
		found = append(found, s.objects[key])
	}
	s.mu.RUnlock()
	return byName(found)
}

func (s *store) all() []client.Object {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return byName(slices.Collect(maps.Values(s.objects)))
}

func byName(objects []client.Object) []client.Object {
	slices.SortFunc(objects, func(a, b client.Object) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return objects
}

func (s *store) currentEpoch() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.epoch
}

// replace takes the result of a list, and reports every object that was there before or is there now.
func (s *store) replace(objects []client.Object, version string, report func(Change)) {
	listed := make(sets.Set[types.NamespacedName], len(objects))
	var changes []Change
	s.mu.Lock()
	for _, obj := range objects {
		key := client.ObjectKeyFromObject(obj)
		listed.Insert(key)
		changes = append(changes, s.set(key, obj))
	}
	for key := range s.objects {
		if !listed.Has(key) {
			changes = append(changes, s.set(key, nil))
		}
	}
	s.version = version
	s.epoch++
	s.mu.Unlock()
	for _, change := range changes {
		report(change)
	}
}

// observe takes an event from the watch. It is no change if one of our writes has put that version, or a later one, here.
func (s *store) observe(obj client.Object, gone bool) (Change, bool) {
	key := client.ObjectKeyFromObject(obj)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.version = obj.GetResourceVersion()
	if have := s.objects[key]; have != nil {
		order, err := resourceversion.CompareResourceVersion(have.GetResourceVersion(), s.version)
		if err == nil && (order > 0 || order == 0 && !gone) {
			return Change{}, false
		}
	}
	if gone {
		obj = nil
	}
	return s.set(key, obj), true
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
	if have := s.objects[key]; have != nil && !isLater(obj.GetResourceVersion(), have.GetResourceVersion()) {
		return Change{}, false
	}
	return s.set(key, obj), true
}

func isLater(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order > 0
}

func (s *store) set(key types.NamespacedName, obj client.Object) Change {
	change := Change{Ref: world.Ref{Collection: s.Collection, Key: key}, Old: s.objects[key], New: obj}
	if change.Old != nil {
		change.Terms = s.env.Terms(s.Side, change.Old)
		for _, term := range change.Terms {
			if s.index[term].Delete(key).Len() == 0 {
				delete(s.index, term)
			}
		}
		delete(s.objects, key)
	}
	if obj != nil {
		s.objects[key] = obj
		for _, term := range s.env.Terms(s.Side, obj) {
			if s.index[term] == nil {
				s.index[term] = sets.New[types.NamespacedName]()
			}
			s.index[term].Insert(key)
			change.Terms = append(change.Terms, term)
		}
	}
	return change
}
