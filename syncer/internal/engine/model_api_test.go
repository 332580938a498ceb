package engine_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

const (
	claimProtection  = "kubernetes.io/pvc-protection"
	volumeProtection = "kubernetes.io/pv-protection"
)

var errConflict = errors.New("conflict")

// objects is a datastore, or a cache of one. Its values are never changed, so a shallow copy is a snapshot.
type objects map[view.Ref]client.Object

func (o objects) list(c view.Collection) []client.Object {
	var list []client.Object
	for ref, obj := range o {
		if ref.Collection == c {
			list = append(list, obj)
		}
	}
	slices.SortFunc(list, func(a, b client.Object) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return list
}

func listOf[T client.Object](o objects, side view.Side, kind view.Kind) []T {
	var list []T
	for _, obj := range o.list(view.Collection{Side: side, Kind: kind}) {
		list = append(list, obj.(T))
	}
	return list
}

func (o objects) claims(side view.Side) []*corev1.PersistentVolumeClaim {
	return listOf[*corev1.PersistentVolumeClaim](o, side, view.Claim)
}

func (o objects) volumes(side view.Side) []*corev1.PersistentVolume {
	return listOf[*corev1.PersistentVolume](o, side, view.Volume)
}

func refOf(side view.Side, kind view.Kind, key types.NamespacedName) view.Ref {
	return view.Ref{Collection: view.Collection{Side: side, Kind: kind}, Key: key}
}

func (o objects) claim(side view.Side, key types.NamespacedName) *corev1.PersistentVolumeClaim {
	claim, _ := o[refOf(side, view.Claim, key)].(*corev1.PersistentVolumeClaim)
	return claim
}

func (o objects) volume(side view.Side, name string) *corev1.PersistentVolume {
	volume, _ := o[refOf(side, view.Volume, types.NamespacedName{Name: name})].(*corev1.PersistentVolume)
	return volume
}

func (o objects) class(side view.Side, name string) *storagev1.StorageClass {
	class, _ := o[refOf(side, view.Class, types.NamespacedName{Name: name})].(*storagev1.StorageClass)
	return class
}

// take replaces some collections with those of another snapshot.
func (o objects) take(from objects, which func(view.Collection) bool) {
	maps.DeleteFunc(o, func(ref view.Ref, _ client.Object) bool { return which(ref.Collection) })
	for ref, obj := range from {
		if which(ref.Collection) {
			o[ref] = obj
		}
	}
}

// api models both API servers: versions, finalizers, admission, and the fields that are frozen.
type api struct {
	objects
	clock int
	// changes are all that there have been, for the watches.
	changes []change
	// admit is the servers' mutating admission, if they have any.
	admit func(view.Side, client.Object)
}

type change struct {
	ref  view.Ref
	obj  client.Object
	gone bool
}

func (a *api) tick() (string, metav1.Time) {
	a.clock++
	return strconv.Itoa(a.clock), metav1.NewTime(time.Unix(int64(a.clock), 0))
}

func (a *api) create(side view.Side, obj client.Object) error {
	if a.objects[view.RefTo(side, obj)] != nil {
		return errConflict
	}
	obj = obj.DeepCopyObject().(client.Object)
	version, now := a.tick()
	obj.SetUID(types.UID("u" + version))
	obj.SetCreationTimestamp(now)
	switch obj := obj.(type) {
	case *corev1.PersistentVolumeClaim:
		obj.Finalizers = append(obj.Finalizers, claimProtection)
		obj.Status = corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimPending}
		for _, class := range listOf[*storagev1.StorageClass](a.objects, side, view.Class) {
			if translate.IsDefaultClass(class) && !storagevolume.PersistentVolumeClaimHasClass(obj) {
				obj.Spec.StorageClassName = &class.Name
			}
		}
	case *corev1.PersistentVolume:
		obj.Finalizers = append(obj.Finalizers, volumeProtection)
		obj.Status = corev1.PersistentVolumeStatus{Phase: corev1.VolumePending}
	}
	if a.admit != nil {
		a.admit(side, obj)
	}
	a.put(side, obj)
	return nil
}

func (a *api) put(side view.Side, obj client.Object) {
	version, _ := a.tick()
	obj.SetResourceVersion(version)
	ref, gone := view.RefTo(side, obj), obj.GetDeletionTimestamp() != nil && len(obj.GetFinalizers()) == 0
	a.changes = append(a.changes, change{ref, obj, gone})
	if a.objects[ref] = obj; gone {
		delete(a.objects, ref)
	}
}

// edit changes the present state of an object, and stores it if that made a difference.
func edit[T client.Object](a *api, side view.Side, obj T, change func(T)) {
	before := a.objects[view.RefTo(side, obj)]
	if before == nil {
		return
	}
	after := before.DeepCopyObject().(T)
	if change(after); !equality.Semantic.DeepEqual(before, client.Object(after)) {
		a.put(side, after)
	}
}

func (a *api) delete(side view.Side, obj client.Object) {
	edit(a, side, obj, func(obj client.Object) {
		if obj.GetDeletionTimestamp() == nil {
			_, now := a.tick()
			obj.SetDeletionTimestamp(&now)
		}
	})
}

// write applies one of the syncer's writes, on condition that its object is still base.
func (a *api) write(w plan.Write, base client.Object) error {
	if w.Verb == plan.Create {
		return a.create(w.Side, w.After)
	}
	present := a.objects[w.Ref()]
	if present == nil || present.GetUID() != base.GetUID() || present.GetResourceVersion() != base.GetResourceVersion() {
		return errConflict
	}
	if w.Verb == plan.Delete {
		a.delete(w.Side, present)
		return nil
	}
	body, status := w.After, present
	if w.Verb == plan.ChangeStatus {
		body, status = present, w.After
	}
	next := body.DeepCopyObject().(client.Object)
	switch next := next.(type) {
	case *corev1.PersistentVolumeClaim:
		next.Status = status.(*corev1.PersistentVolumeClaim).Status
	case *corev1.PersistentVolume:
		next.Status = status.(*corev1.PersistentVolume).Status
	case *snapshotv1.VolumeSnapshot:
		next.Status = status.(*snapshotv1.VolumeSnapshot).Status
	case *snapshotv1.VolumeSnapshotContent:
		next.Status = status.(*snapshotv1.VolumeSnapshotContent).Status
	}
	if err := validate(present, next); err != nil {
		return fmt.Errorf("%s %s (%s) is not valid: %w", w.Verb, w.Ref(), w.Why, err)
	}
	if a.admit != nil {
		a.admit(w.Side, next)
	}
	if !equality.Semantic.DeepEqual(present, next) {
		a.put(w.Side, next)
	}
	return nil
}

func validate(before, after client.Object) error {
	if before.GetDeletionTimestamp() != nil && len(after.GetFinalizers()) > len(before.GetFinalizers()) {
		return errors.New("a new finalizer on an object that is being deleted")
	}
	switch before := before.(type) {
	case *corev1.PersistentVolumeClaim:
		was, is := before.Spec, after.(*corev1.PersistentVolumeClaim).Spec
		request := is.Resources.Requests.Storage()
		switch change := request.Cmp(*was.Resources.Requests.Storage()); {
		case was.VolumeName != "" && is.VolumeName != was.VolumeName:
			return errors.New("volumeName is set only once")
		case was.StorageClassName != nil && *is.StorageClassName != *was.StorageClassName:
			return errors.New("storageClassName is set only once")
		case change != 0 && before.Status.Phase != corev1.ClaimBound, change < 0 && request.Cmp(*before.Status.Capacity.Storage()) <= 0:
			return errors.New("the request cannot change to that")
		}
	case *corev1.PersistentVolume:
		if !equality.Semantic.DeepEqual(before.Spec.PersistentVolumeSource, after.(*corev1.PersistentVolume).Spec.PersistentVolumeSource) {
			return errors.New("the source is frozen")
		}
	}
	return nil
}

// reader is a view.Reader of the clusters as they are.
type reader struct {
	*model
	kinds kind.Table
	env   *view.Env
}

func (m *model) reader() reader { return reader{m, m.kinds, m.env} }

func (r reader) Get(ref view.Ref) client.Object { return r.objects[ref] }
func (r reader) Overrides(ref view.Ref) []view.Override {
	return r.clusters.Cached(r.ctx).Overrides(ref)
}
func (r reader) Failure() (view.Side, error) { return view.Host, nil }
func (r reader) Pods(string) []corev1.Pod    { return r.pods }

func (r reader) Expect(view.Ref)                {}
func (r reader) IsFirstLook() bool              { return false }
func (r reader) IsLive() bool                   { return true }
func (r reader) Ownership() disk.Ownership      { return r.ownership }
func (r reader) DeleteFailure(types.UID) string { return "" }

func (r reader) HostPods(types.NamespacedName) ([]string, bool) { return nil, true }

func (r reader) Search(collection view.Collection, _ string, terms ...string) (found []client.Object) {
	for _, term := range terms {
		found = append(found, r.Find(view.Query{Collection: collection, Term: term})...)
	}
	return slices.DeleteFunc(r.list(collection), func(obj client.Object) bool { return !slices.Contains(found, obj) })
}

func (r reader) Find(query view.Query) []client.Object {
	return slices.DeleteFunc(r.list(query.Collection), func(obj client.Object) bool {
		if terms := r.kinds.Of(query.Kind).Terms; terms != nil && slices.Contains(terms(r.env, query.Side, obj), query.Term) {
			return false
		}
		return query.Side == view.Tenant || !slices.Contains(r.env.MisnamedTerms(obj), query.Term)
	})
}

func (r reader) HostDefaultFor(*corev1.PersistentVolumeClaim) (string, error) {
	for _, class := range listOf[*storagev1.StorageClass](r.objects, view.Host, view.Class) {
		if translate.IsDefaultClass(class) {
			return class.Name, nil
		}
	}
	return "", nil
}
