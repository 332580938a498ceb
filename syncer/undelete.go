package syncer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/inspect"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/marks"
	"github.com/volbridge/volbridge/syncer/internal/repair"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// UndeleteOptions names one deleted claim in Objects, as pvc/NAME or by its volume as pv/NAME.
// Without Host, it goes by what the syncer has told the claim's namespace.
type UndeleteOptions struct {
	InspectOptions
	// As, if set, is the name under which the claim comes back.
	As string
}

// ValidateRequest reports what is wrong with Objects or As.
func (o UndeleteOptions) ValidateRequest() error {
	scope, err := o.scope()
	switch {
	case err != nil:
		return err
	case len(scope.Named) != 1 || scope.Named[0].Kind != view.Claim && scope.Named[0].Kind != view.Volume:
		return errors.New("name one deleted PVC, as pvc/NAME, or its PV, as pv/NAME")
	case o.As != "" && len(validation.IsDNS1123Subdomain(o.As)) > 0:
		return fmt.Errorf("%q is not a valid name for a PVC", o.As)
	}
	return nil
}

// Undelete returns what makes a deleted claim again. The syncer then gives it the disk that was kept.
func Undelete(ctx context.Context, o UndeleteOptions) (r *Repair, err error) {
	if err := o.ValidateRequest(); err != nil {
		return nil, err
	}
	scope, _ := o.scope() // It has been validated.
	want := scope.Named[0]
	o.Objects, o.Namespace = nil, cmp.Or(want.Key.Namespace, o.Namespace)
	err = o.inspect(ctx, func(inspector *inspect.Inspector) error {
		leftovers, err := inspector.Leftovers(ctx)
		if err != nil {
			return err
		}
		found, notes, err := chooseKept(leftovers, want)
		if err != nil {
			return err
		}
		item, err := undeletion(ctx, inspector.Tenant(), found, cmp.Or(o.As, found.Claim.Name))
		r = &Repair{Items: []RepairItem{item}, Notes: notes}
		return err
	})
	return r, err
}

// chooseKept takes the last of several deletions under one name.
func chooseKept(leftovers []kind.Leftover, want view.Pair) (found kind.Leftover, notes []string, err error) {
	leftovers = slices.DeleteFunc(leftovers, func(l kind.Leftover) bool {
		return l.IsLeaked() || want != view.Pair{Kind: view.Claim, Key: client.ObjectKeyFromObject(l.Claim)} && want != view.Named(view.Volume, l.Claim.Spec.VolumeName)
	})
	slices.SortFunc(leftovers, func(a, b kind.Leftover) int { return b.Deleted.Compare(a.Deleted) })
	switch {
	case len(leftovers) == 0:
		return found, nil, fmt.Errorf("no disk is kept for %s: it is kept only while policy.keepDeleted is set, and `volbridge status` lists those that are", want.Name())
	case !leftovers[0].IsKept():
		return found, nil, errors.New(leftovers[0].Verdict().Text())
	}
	var earlier []string
	for _, l := range leftovers[1:] {
		if l.IsKept() {
			earlier = append(earlier, "pv/"+l.Claim.Spec.VolumeName)
		}
	}
	if len(earlier) > 0 {
		notes = []string{"this is the last deletion of that name; for an earlier one, name its PV: " + strings.Join(earlier, ", ")}
	}
	return leftovers[0], notes, nil
}

func undeletion(ctx context.Context, tenant *cluster.API, kept kind.Leftover, name string) (RepairItem, error) {
	claim := marks.Undeleted(kept.Claim, name)
	item := RepairItem{
		Kind: "claim", Name: client.ObjectKeyFromObject(claim).String(), Size: resource.NewQuantity(kept.Bytes, resource.BinarySI).String(), Created: kept.Deleted,
		Effect: fmt.Sprintf("recreate the PVC on PV %s, with its data and the reclaim policy %s", claim.Spec.VolumeName, kept.Policy),
		apply: func(ctx context.Context) error {
			// Someone with rights in that namespace alone may not even read it.
			err := tenant.Create(ctx, claim)
			if apierrors.IsNotFound(err) {
				if err = repair.EnsureNamespace(ctx, tenant, claim.Namespace); err == nil {
					err = tenant.Create(ctx, claim)
				}
			}
			return err
		},
	}
	var present corev1.PersistentVolumeClaim
	switch err := tenant.Get(ctx, client.ObjectKeyFromObject(claim), &present); {
	case err != nil:
		return item, client.IgnoreNotFound(err)
	case marks.Undeletes(&present) == kept.Claim.UID && present.DeletionTimestamp == nil:
		item.Effect, item.apply = "nothing: the PVC has been made, and waits for the syncer", func(context.Context) error { return nil }
	default:
		item.Blocked, item.Effect = true, "a PVC of this name exists; give another name with --as"
	}
	return item, nil
}
