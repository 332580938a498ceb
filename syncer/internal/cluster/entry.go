package cluster

import (
	"fmt"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/view"
)

// recentEntries covers the objects of one collection that the workers are reading. A decoded object takes several
// times the memory of a packed one, and in a burst the pairs in line are too many to cover anyway.
const recentEntries = 32

// entry is one version of an object. Most are at rest, and are kept as protobuf, which takes less memory.
type entry struct {
	key     types.NamespacedName
	version string
	terms   []string

	packed []byte
	// pinned is the object itself, if it cannot be packed or is not worth unpacking again and again.
	pinned atomic.Pointer[client.Object]
}

type message interface {
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

func (s *store) pack(obj client.Object) *entry {
	e := &entry{key: client.ObjectKeyFromObject(obj), version: obj.GetResourceVersion()}
	if s.of.Terms != nil {
		e.terms = s.of.Terms(s.env, s.Side, obj)
	}
	if s.Side == view.Host {
		e.terms = append(e.terms, s.env.MisnamedTerms(obj)...)
	}
	if encodable, isMessage := obj.(message); isMessage && s.of.CRD == nil {
		if packed, err := encodable.Marshal(); err == nil {
			e.packed = packed
			s.recent.Add(e, obj)
			return e
		}
	}
	e.pinned.Store(&obj)
	return e
}

// unpack returns an entry's object, or nil for no entry.
func (s *store) unpack(e *entry) client.Object {
	if e == nil {
		return nil
	}
	if obj := e.pinned.Load(); obj != nil {
		return *obj
	}
	if obj, found := s.recent.Get(e); found {
		return obj.(client.Object)
	}
	obj := s.of.New()
	if err := obj.(message).Unmarshal(e.packed); err != nil {
		panic(fmt.Sprintf("unpacking %s, which we packed: %v", e.key, err))
	}
	s.recent.Add(e, obj)
	return obj
}
