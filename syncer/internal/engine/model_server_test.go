package engine_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing/synctest"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

var errKilled = errors.New("the syncer has been killed")

// server is one of the model's API servers, as the syncer's client sees it. A call that is not written here panics.
type server struct {
	client.WithWatch
	m    *model
	side view.Side
	// ofController says that the client is the host controller's.
	ofController bool
}

func (s server) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	if _, isNamespace := into.(*corev1.Namespace); isNamespace && !s.ofController {
		into.SetUID(s.m.env.Names.ControlPlane)
		return nil
	}
	obj := s.m.objects[refOf(s.side, view.KindOf(into), key)]
	if obj == nil {
		return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
	}
	assign(into, obj)
	return nil
}

func assign(into, from client.Object) {
	reflect.ValueOf(into).Elem().Set(reflect.ValueOf(from.DeepCopyObject()).Elem())
}

func (s server) collectionOf(list client.ObjectList) view.Collection {
	return view.Collection{Side: s.side, Kind: view.Kind(strings.TrimSuffix(reflect.TypeOf(list).Elem().Name(), "List"))}
}

func (s server) List(_ context.Context, list client.ObjectList, options ...client.ListOption) error {
	if pods, isPods := list.(*corev1.PodList); isPods {
		pods.Items = slices.Clone(s.m.pods)
		return nil
	}
	var items []runtime.Object
	for _, obj := range s.m.list(s.collectionOf(list)) {
		if selects(new(client.ListOptions).ApplyOptions(options), obj) {
			items = append(items, obj.DeepCopyObject())
		}
	}
	list.SetResourceVersion(strconv.Itoa(s.m.clock))
	return meta.SetList(list, items)
}

func selects(options *client.ListOptions, obj client.Object) bool {
	return (options.Namespace == "" || options.Namespace == obj.GetNamespace()) &&
		(options.LabelSelector == nil || options.LabelSelector.Matches(labels.Set(obj.GetLabels()))) &&
		(options.FieldSelector == nil || options.FieldSelector.Matches(fields.Set{"metadata.name": obj.GetName()}))
}

// lateWatch brings changes only when the model says so.
type lateWatch struct {
	of           view.Collection
	ofController bool
	options      *client.ListOptions
	version      int
	events       chan watch.Event
	// mu orders the end of the watch after the last event.
	mu sync.Mutex
}

func (w *lateWatch) ResultChan() <-chan watch.Event { return w.events }
func (w *lateWatch) Stop()                          {}

func (s server) Watch(ctx context.Context, list client.ObjectList, options ...client.ListOption) (watch.Interface, error) {
	w := &lateWatch{of: s.collectionOf(list), ofController: s.ofController, options: new(client.ListOptions).ApplyOptions(options), events: make(chan watch.Event)}
	raw := w.options.Raw
	w.version, _ = strconv.Atoi(raw.ResourceVersion)
	s.m.watches.Store(w, true)
	go func() {
		select {
		case <-ctx.Done():
		case <-time.After(time.Duration(*raw.TimeoutSeconds) * time.Second):
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		s.m.watches.Delete(w)
		close(w.events)
	}()
	return w, nil
}

// refresh lets the syncer's watches of some collections catch up.
func (m *model) refresh(which func(view.Collection) bool) { m.refreshWatches(false, which) }

func (m *model) refreshWatches(ofController bool, which func(view.Collection) bool) {
	synctest.Wait()
	var open []*lateWatch
	for w := range m.watches.Range {
		if w := w.(*lateWatch); w.ofController == ofController && which(w.of) {
			open = append(open, w)
		}
	}
	slices.SortFunc(open, func(a, b *lateWatch) int {
		return cmp.Compare(fmt.Sprint(a.options.LabelSelector, a.options.FieldSelector), fmt.Sprint(b.options.LabelSelector, b.options.FieldSelector))
	})
	for _, c := range m.changes {
		for _, w := range open {
			if w.of == c.ref.Collection && versionOf(c.obj) > w.version && selects(w.options, c.obj) {
				w.bring(c)
			}
		}
	}
}

func (w *lateWatch) bring(c change) {
	event := watch.Event{Type: watch.Modified, Object: c.obj.DeepCopyObject()}
	if c.gone {
		event.Type = watch.Deleted
	}
	w.version = versionOf(c.obj)
	w.mu.Lock()
	w.events <- event
	w.mu.Unlock()
	synctest.Wait()
}

func (s server) Create(_ context.Context, obj client.Object, options ...client.CreateOption) (err error) {
	if claim, isClaim := obj.(*corev1.PersistentVolumeClaim); isClaim && len(options) > 0 {
		class, err := s.m.reader().HostDefaultFor(claim)
		claim.Spec.StorageClassName = &class
		return err
	}
	return s.write(plan.Create, obj, obj)
}

func (s server) Delete(_ context.Context, obj client.Object, _ ...client.DeleteOption) error {
	return s.write(plan.Delete, obj, obj.DeepCopyObject().(client.Object))
}

func (s server) Update(_ context.Context, obj client.Object, options ...client.UpdateOption) error {
	if len(new(client.UpdateOptions).ApplyOptions(options).DryRun) > 0 {
		s.m.mutate(s.side, obj)
		return nil
	}
	return s.write(plan.Change, obj, obj)
}

func (s server) Patch(_ context.Context, obj client.Object, patch client.Patch, options ...client.PatchOption) error {
	if len(new(client.PatchOptions).ApplyOptions(options).DryRun) == 0 {
		return s.patch(plan.Change, obj, patch)
	}
	admitted, err := s.patched(obj, patch)
	if err == nil {
		s.m.mutate(s.side, admitted)
		assign(obj, admitted)
	}
	return err
}

func (s server) Status() client.SubResourceWriter { return statusWriter{server: s} }

type statusWriter struct {
	client.SubResourceWriter
	server server
}

func (w statusWriter) Update(_ context.Context, obj client.Object, _ ...client.SubResourceUpdateOption) error {
	return w.server.write(plan.ChangeStatus, obj, obj)
}

func (w statusWriter) Patch(_ context.Context, obj client.Object, patch client.Patch, _ ...client.SubResourcePatchOption) error {
	return w.server.patch(plan.ChangeStatus, obj, patch)
}

func (s server) patch(verb plan.Verb, into client.Object, patch client.Patch) error {
	patched, err := s.patched(into, patch)
	if err != nil {
		return err
	}
	return s.write(verb, patched, into)
}

func (s server) patched(into client.Object, patch client.Patch) (client.Object, error) {
	present := s.m.objects[view.RefTo(s.side, into)]
	if present == nil {
		s.m.retrying = true
		return nil, apierrors.NewNotFound(schema.GroupResource{}, into.GetName())
	}
	data, dataErr := patch.Data(into)
	before, beforeErr := json.Marshal(present)
	after, patchErr := jsonpatch.MergePatch(before, data)
	patched := reflect.New(reflect.TypeOf(into).Elem()).Interface().(client.Object)
	s.m.violate(errors.Join(dataErr, beforeErr, patchErr, json.Unmarshal(after, patched)))
	return patched, nil
}

// write holds one of the syncer's writes against the promises, and puts the answer into answer.
func (s server) write(verb plan.Verb, sent, answer client.Object) error {
	m, write := s.m, plan.Write{Verb: verb, Side: s.side, After: sent.DeepCopyObject().(client.Object)}
	if m.writesLeft == 0 {
		return errKilled
	}
	m.writesLeft--
	before, givenUp := m.objects[write.Ref()], m.givenUp()
	if verb != plan.Create {
		write.Before = before
	}
	mutated := write
	mutated.After = sent.DeepCopyObject().(client.Object)
	m.mutate(s.side, mutated.After)
	err := m.write(mutated, sent)
	if _, isEvent := sent.(*corev1.Event); isEvent {
		return nil
	}
	m.log("  %s%s %s (%v)", map[bool]string{true: "controller: "}[s.ofController], verb, write.Ref(), err)
	if err != nil {
		if m.retrying = true; !errors.Is(err, errConflict) {
			m.violate(err)
		}
		return apierrors.NewConflict(schema.GroupResource{}, sent.GetName(), err)
	}
	m.byController = s.ofController
	m.wrote(write, before, givenUp)
	m.byController = false

	// The write that removes the last finalizer is answered with the old version.
	assign(answer, cmp.Or(m.objects[write.Ref()], write.After))
	if m.setup.EchoFirst {
		m.refreshWatches(s.ofController, func(c view.Collection) bool { return c == write.Ref().Collection })
	}
	return nil
}
