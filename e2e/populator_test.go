package e2e

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func fromImage(claim *corev1.PersistentVolumeClaim) {
	claim.Spec.DataSourceRef = &corev1.TypedObjectReference{APIGroup: new("example.com"), Kind: "Image", Name: "base"}
}

func TestPopulatorFillsAClaim(t *testing.T) {
	inShared(t, makingVolumes(), func(w *world) {
		w.each(map[string]func(*world){
			"Immediate": func(w *world) {
				w.populate(w.claim("data", manifest.OfClass(lab.DefaultClass), fromImage))
			},
			"the host's scheduler": func(w *world) {
				claim := w.claim("data", manifest.OfClass(lab.LocalClass), fromImage)
				w.host.schedule(w.awaitHostClaim(claim), "node-b")
				w.await(w.tenant.selects(claim, "node-b"))
				w.populate(claim, manifest.OnNode("node-b"))
			},
			"the tenant's scheduler": func(w *world) {
				w.populate(w.claim("data", manifest.OfClass(lab.LocalClass), manifest.OnNode("node-a"), fromImage), manifest.OnNode("node-a"))
			},
		})
	})
}

// populate makes the calls of Kubernetes' populator library, waits for what it waits for, and checks the result.
func (w *world) populate(claim *corev1.PersistentVolumeClaim, options ...manifest.ClaimOption) {
	w.t.Helper()
	helper := w.inNewNamespace().bindWithData("prime", append(options, manifest.OfClass(*claim.Spec.StorageClassName))...)
	w.must(w.pending(claim)(w.t.Context()))
	volume := helper.Volume
	w.tenant.edit(volume, func() {
		volume.Spec.ClaimRef = &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID}
	})
	w.await(w.tenant.inPhase(helper.Claim, corev1.ClaimLost))
	w.tenant.remove(helper.Claim)

	if w.setup.has(withBinder) {
		w.host.awaitVolume(w.awaitHostClaim(claim)) // The populator made the pair, so a binder does not wait for the host.
	}
	b := w.awaitBound(claim)
	w.must(errors.Join(w.hasData(b, helper)(w.t.Context()), w.notRefused(claim, volume)(w.t.Context())))
	w.await(w.host.reclaims(b.HostVolume, corev1.PersistentVolumeReclaimDelete))
	w.tenant.remove(claim)
	w.awaitNothingLeft(b)
}

// notRefused checks that no Warning has asked anyone to act. One that tells of a wait may come on a slow machine.
func (w *world) notRefused(objects ...client.Object) func(context.Context) error {
	return func(ctx context.Context) error {
		for _, object := range objects {
			events, err := w.tenant.Events(ctx, object)
			if err != nil {
				return err
			}
			for _, event := range events {
				if event.Type == corev1.EventTypeWarning && event.Annotations["volbridge.io/state"] != "Working" && !isBindersRetry(event) {
					return fmt.Errorf("%s was warned: %s: %s", w.tenant.Describe(object), event.Reason, event.Message)
				}
			}
		}
		return nil
	}
}

// isBindersRetry reports whether the tenant's binder warns of a step that it repeats, such as a write that met another.
func isBindersRetry(event corev1.Event) bool {
	return event.Reason == "FailedBinding" ||
		event.Source.Component == "persistentvolume-controller" && strings.Contains(event.Message, "the object has been modified")
}

func TestPopulatedClaimSaysWhatItWaitsFor(t *testing.T) {
	inShared(t, []setup{plain, volumeSync}, func(w *world) {
		claim := w.claim("data", fromImage)
		if w.setup.has(volumeSync) {
			w.tenant.awaitEvent(claim, corev1.EventTypeNormal, "populator", `Image "base"`)
		} else {
			w.awaitProblem(claim, "sync.toHost.persistentVolumes")
		}
		w.must(w.host.absent(w.syncer.HostClaim(claim))(t.Context()))
	})
}

// Every CSI provisioner leaves such a claim alone. This plays one that does not.
func TestPopulatedClaimIsNeverBoundToAnEmptyDisk(t *testing.T) {
	inShared(t, []setup{volumeSync}, func(w *world) {
		claim := w.claim("data", manifest.OfClass(lab.LocalClass), fromImage)
		hostClaim := w.awaitHostClaim(claim)
		empty := manifest.HostPathVolume("pvc-"+string(hostClaim.UID), lab.LocalClass, "/"+w.unique("empty"))
		metav1.SetMetaDataAnnotation(&empty.ObjectMeta, provisionedBy, provisioner.Name)
		empty.Spec.AccessModes = claim.Spec.AccessModes
		empty.Spec.ClaimRef = &corev1.ObjectReference{Namespace: hostClaim.Namespace, Name: hostClaim.Name, UID: hostClaim.UID}
		w.host.create(empty)

		w.awaitProblem(claim, "empty disk")
		w.stays(w.pending(claim), w.tenant.absent(volumeNamed(empty.Name)))
		w.discard(claim)
	})
}
