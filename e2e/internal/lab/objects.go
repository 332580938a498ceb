package lab

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Create creates the objects in order.
func (p *Plane) Create(ctx context.Context, objects ...client.Object) error {
	for _, object := range objects {
		if err := p.Client.Create(ctx, object); err != nil {
			return fmt.Errorf("create %s: %w", p.Describe(object), err)
		}
	}
	return nil
}

// Refresh reads the object again, in place.
func (p *Plane) Refresh(ctx context.Context, object client.Object) error {
	if err := p.Client.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
		return fmt.Errorf("read %s: %w", p.Describe(object), err)
	}
	return nil
}

// Edit sends what change does to the object as a merge patch, so that controllers' writes cause no conflict.
func (p *Plane) Edit(ctx context.Context, object client.Object, change func()) error {
	if err := p.Refresh(ctx, object); err != nil {
		return err
	}
	patch := client.MergeFrom(object.DeepCopyObject().(client.Object))
	change()
	if err := p.Client.Patch(ctx, object, patch); err != nil {
		return fmt.Errorf("edit %s: %w", p.Describe(object), err)
	}
	return nil
}

// CheckGone returns an error if an object of that kind and name exists.
func (p *Plane) CheckGone(ctx context.Context, object client.Object) error {
	found := object.DeepCopyObject().(client.Object)
	switch err := p.Refresh(ctx, found); {
	case apierrors.IsNotFound(err):
		return nil
	case err != nil:
		return err
	}
	return fmt.Errorf("%s exists (deleting: %t, finalizers: %q)",
		p.Describe(found), found.GetDeletionTimestamp() != nil, found.GetFinalizers())
}

// Events returns the events about the object, by its UID.
func (p *Plane) Events(ctx context.Context, object client.Object) ([]corev1.Event, error) {
	var events corev1.EventList
	err := p.Client.List(ctx, &events, client.InNamespace(object.GetNamespace()),
		client.MatchingFields{"involvedObject.uid": string(object.GetUID())})
	return events.Items, err
}

// FindEvent returns an event of the given type about the object, whose message has all the phrases.
func (p *Plane) FindEvent(ctx context.Context, object client.Object, eventType string, phrases ...string) (corev1.Event, error) {
	events, err := p.Events(ctx, object)
	if err != nil {
		return corev1.Event{}, err
	}
	var others []string
	for _, event := range events {
		isMissing := func(phrase string) bool { return !strings.Contains(event.Message, phrase) }
		if event.Type == eventType && !slices.ContainsFunc(phrases, isMissing) {
			return event, nil
		}
		others = append(others, event.Type+": "+event.Message)
	}
	return corev1.Event{}, fmt.Errorf("%s has no %s event that says %q, only %q", p.Describe(object), eventType, phrases, others)
}

// Describe names an object in a message, as in "the host's PersistentVolume data".
func (p *Plane) Describe(object client.Object) string {
	kind := fmt.Sprintf("%T", object)
	if gvk, err := p.Client.GroupVersionKindFor(object); err == nil {
		kind = gvk.Kind
	}
	return fmt.Sprintf("the %s's %s %s", p, kind, strings.TrimPrefix(client.ObjectKeyFromObject(object).String(), "/"))
}
