package cluster

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

func at(version string) *corev1.PersistentVolume {
	return &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "v", ResourceVersion: version}}
}

func TestStoreOrdersOurWritesAgainstTheWatch(t *testing.T) {
	type step func(*store) (Change, bool)
	watched := func(version string) step {
		return func(s *store) (Change, bool) { return s.observe(at(version), false) }
	}
	deleted := func(version string) step {
		return func(s *store) (Change, bool) { return s.observe(at(version), true) }
	}
	wrote := func(version string) step { return func(s *store) (Change, bool) { return s.wrote(at(version), 1) } }
	listed := func(version string) step {
		return func(s *store) (Change, bool) {
			s.replace([]*entry{s.pack(at(version))}, version, func(Change) {})
			return Change{}, true
		}
	}
	for name, test := range map[string]struct {
		steps []step
		// want is the version that is left, and changes how many steps woke anyone.
		want    string
		changes int
	}{
		"the echo of a write is no change":        {[]step{wrote("11"), watched("11")}, "11", 1},
		"an echo that comes first is the change":  {[]step{watched("11"), wrote("11")}, "11", 1},
		"the watch does not undo a later write":   {[]step{wrote("100"), watched("99")}, "100", 1},
		"a late answer does not bring it back":    {[]step{watched("11"), deleted("12"), wrote("11")}, "", 2},
		"an earlier deletion spares a new object": {[]step{wrote("13"), deleted("12")}, "13", 1},
		"a list takes versions backwards":         {[]step{listed("3"), watched("4")}, "4", 2},
		"an answer from before a list is dropped": {[]step{listed("3"), wrote("11")}, "3", 1},
	} {
		env, err := view.NewEnv("vc", "home", config.Default(), 34)
		if err != nil {
			t.Fatal(err)
		}
		s := newStore(view.Tenant, kinds.Table().Of(view.Volume), env)
		listed("10")(s)
		changes := 0
		for _, step := range test.steps {
			if _, changed := step(s); changed {
				changes++
			}
		}
		got := ""
		if obj := s.get(types.NamespacedName{Name: "v"}); obj != nil {
			got = obj.GetResourceVersion()
		}
		if got != test.want || changes != test.changes || len(s.index) != len(s.objects) {
			t.Errorf("%s: version %q after %d changes with %d terms, want %q after %d", name, got, changes, len(s.index), test.want, test.changes)
		}
	}
}

func TestObjectsComeBackWholeOnceTheyAreAtRest(t *testing.T) {
	env, err := view.NewEnv("vc", "home", config.Default(), 34)
	if err != nil {
		t.Fatal(err)
	}
	meta := metav1.ObjectMeta{Name: "v", ResourceVersion: "1", Labels: map[string]string{"a": "b"}}
	for _, want := range []client.Object{
		&corev1.PersistentVolume{ObjectMeta: meta, Spec: corev1.PersistentVolumeSpec{StorageClassName: "gold"}},
		&snapshotv1.VolumeSnapshotContent{ObjectMeta: meta, Spec: snapshotv1.VolumeSnapshotContentSpec{Driver: "d"}},
	} {
		s := newStore(view.Tenant, kinds.Table().Of(view.KindOf(want)), env)
		s.observe(want.DeepCopyObject().(client.Object), false)
		s.recent.Clear()
		if diff := cmp.Diff(want, s.get(types.NamespacedName{Name: "v"})); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}
