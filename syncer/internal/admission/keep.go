package admission

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

const (
	requestTimeout = 30 * time.Second
	minDelay       = 250 * time.Millisecond
	maxDelay       = 5 * time.Second
	// watchTime is long because each end of a watch costs writes. Pings find a dead connection.
	watchTime = 30 * 24 * time.Hour
)

// Tenant is the way to a tenant's admission objects.
type Tenant struct {
	API   *cluster.API
	Names translate.Tenant
	Log   *slog.Logger
}

func (t Tenant) objectsOf(kind schema.GroupVersionKind) dynamic.ResourceInterface {
	resource, _ := meta.UnsafeGuessKindToResource(kind) // Our kinds have regular plurals.
	return t.API.Dynamic.Resource(resource)
}

// Keep puts our objects in place, and back whenever one is changed or lost, until ctx ends.
// It calls tried after each attempt. A failure is logged, and must not keep claims from being served.
func (t Tenant) Keep(ctx context.Context, webhook *Webhook, syncsClaims bool, tried func()) {
	lastLogged := ""
	_ = cluster.Retry(ctx, minDelay, maxDelay, func(ctx context.Context) error { // It ends only with ctx.
		switch err := t.keepUntilChanged(ctx, webhook, syncsClaims, tried); {
		case err == nil || ctx.Err() != nil:
			lastLogged = ""
		case err.Error() != lastLogged:
			lastLogged = err.Error()
			t.Log.Warn("vCluster may delete the PVs that the virtual cluster makes; trying again", "error", err)
		}
		tried()
		return nil
	})
}

func (t Tenant) keepUntilChanged(ctx context.Context, webhook *Webhook, syncsClaims bool, inPlace func()) error {
	api, err := t.findServed(ctx)
	if err != nil {
		return err
	}
	ctx, changed := context.WithCancel(ctx)
	var watches sync.WaitGroup
	defer watches.Wait()
	defer changed()
	for _, obj := range wanted(api, webhook.reach, syncsClaims) {
		watcher, generation, err := t.applyAndWatch(ctx, obj)
		if err != nil {
			return fmt.Errorf("applying the virtual cluster's %s %s: %w", obj.kind.Kind, objectName, err)
		}
		watches.Go(func() {
			defer changed()
			awaitChange(watcher, generation)
		})
	}
	inPlace()
	<-ctx.Done()
	return nil
}

func (t Tenant) findServed(ctx context.Context) (api served, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	serves := func(kind schema.GroupVersionKind) (bool, error) {
		_, err := t.objectsOf(kind).List(ctx, ourName())
		return err == nil, client.IgnoreNotFound(err)
	}
	if api.validating, err = serves(kindAt("v1", validatingPolicyKind)); err != nil {
		return served{}, err
	}
	for _, version := range []string{"v1", "v1beta1"} {
		if ok, err := serves(kindAt(version, mutatingPolicyKind)); ok || err != nil {
			api.mutating = version
			return api, err
		}
	}
	return api, nil
}

func ourName() metav1.ListOptions {
	return metav1.ListOptions{FieldSelector: "metadata.name=" + objectName}
}

func (t Tenant) apply(ctx context.Context, obj object, name string) (metav1.Object, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj.body)
	if err != nil {
		return nil, err
	}
	body := &unstructured.Unstructured{Object: fields}
	body.SetGroupVersionKind(obj.kind)
	body.SetName(name)
	delete(body.Object, "status")
	return t.objectsOf(obj.kind).Apply(ctx, name, body, metav1.ApplyOptions{FieldManager: view.FieldManager, Force: true})
}

// applyAndWatch returns the generation that the object has after our write, and a watch that began before it.
func (t Tenant) applyAndWatch(ctx context.Context, obj object) (watch.Interface, int64, error) {
	resource := t.objectsOf(obj.kind)
	requestCtx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	before, err := resource.List(requestCtx, ourName())
	if err != nil {
		return nil, 0, err
	}
	applied, err := t.apply(requestCtx, obj, objectName)
	if err != nil {
		return nil, 0, err
	}
	if len(before.Items) == 0 || before.Items[0].GetGeneration() != applied.GetGeneration() {
		t.Log.Info("keep vCluster off the virtual cluster's PVs", "verb", "apply", "side", "tenant", "kind", obj.kind.Kind, "name", objectName)
	}
	since := ourName()
	since.ResourceVersion, since.TimeoutSeconds = before.GetResourceVersion(), new(int64(watchTime.Seconds()))
	watcher, err := resource.Watch(ctx, since)
	return watcher, applied.GetGeneration(), err
}

// awaitChange passes over the status that a controller manager gives a policy. It also returns when the watch
// ends: the tenant may be back on an empty datastore.
func awaitChange(watcher watch.Interface, generation int64) {
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		if obj, ok := event.Object.(metav1.Object); !ok || event.Type == watch.Deleted || obj.GetGeneration() != generation {
			return
		}
	}
}
