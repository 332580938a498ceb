package engine_test

import (
	"maps"
	"slices"
	"strconv"
	"testing"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// webhook mutates each of the syncer's writes to one side.
type webhook struct {
	Side     view.Side
	Mutation string
}

func mutations() map[string]func(obj client.Object, now int) {
	forcePolicy := func(policy corev1.PersistentVolumeReclaimPolicy) func(client.Object, int) {
		return func(obj client.Object, _ int) {
			switch obj := obj.(type) {
			case *corev1.PersistentVolume:
				obj.Spec.PersistentVolumeReclaimPolicy = policy
			case *snapshotv1.VolumeSnapshotContent:
				obj.Spec.DeletionPolicy = snapshotv1.DeletionPolicy(policy)
			}
		}
	}
	return map[string]func(client.Object, int){
		"force Delete": forcePolicy(destroy),
		"force Retain": forcePolicy(retain),
		"stamp the time": func(obj client.Object, now int) {
			obj.SetAnnotations(labels.Merge(obj.GetAnnotations(), labels.Set{"example.com/at": strconv.Itoa(now)}))
		},
		"override a label": func(obj client.Object, _ int) {
			obj.SetLabels(labels.Merge(obj.GetLabels(), labels.Set{teamLabel: "platform"}))
		},
		"drop the labels":      func(obj client.Object, _ int) { obj.SetLabels(nil) },
		"drop the annotations": func(obj client.Object, _ int) { obj.SetAnnotations(nil) },
		"drop the finalizers":  func(obj client.Object, _ int) { obj.SetFinalizers(nil) },
		"spoil the annotations": func(obj client.Object, _ int) {
			for key := range obj.GetAnnotations() {
				obj.GetAnnotations()[key] = "spoilt"
			}
		},
		"drop the conditions": func(obj client.Object, _ int) {
			if claim, isClaim := obj.(*corev1.PersistentVolumeClaim); isClaim {
				claim.Status.Conditions = nil
			}
		},
	}
}

func (m *model) mutate(side view.Side, obj client.Object) {
	for _, hook := range m.setup.Webhooks {
		if hook.Side == side {
			mutations()[hook.Mutation](obj, m.clock)
		}
	}
}

func TestWritesEndWhateverAWebhookMakesOfThem(t *testing.T) {
	webhooks := rapid.Custom(func(t *rapid.T) webhook {
		return webhook{
			Side:     rapid.SampledFrom([]view.Side{view.Tenant, view.Host}).Draw(t, "side"),
			Mutation: rapid.SampledFrom(slices.Sorted(maps.Keys(mutations()))).Draw(t, "mutation"),
		}
	})
	rapid.Check(t, func(rt *rapid.T) {
		s := setups().Draw(rt, "setup")
		s.Webhooks = rapid.SliceOfN(webhooks, 1, 4).Draw(rt, "webhooks")
		if err := play(t, s, actions().Draw(rt, "actions"), kinds.Table()); err != nil {
			rt.Fatal(err)
		}
	})
}
