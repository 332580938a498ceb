package e2e

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// The marks that users and other tools rely on.
const (
	syncFinalizer     = "volbridge.io/sync"
	recordAnnotation  = "volbridge.io/record"
	standInLabel      = "volbridge.io/stand-in"
	syncedCondition   = "volbridge.io/Synced"
	provisionedBy     = "pv.kubernetes.io/provisioned-by"
	copyProvisioner   = "volbridge.io/host"
	boundByController = "pv.kubernetes.io/bound-by-controller"
	eventSource       = "volbridge"
)

// claim creates a claim in the test's namespace.
func (w *world) claim(name string, options ...manifest.ClaimOption) *corev1.PersistentVolumeClaim {
	w.t.Helper()
	claim := manifest.Claim(w.namespace, name, options...)
	w.tenant.create(claim)
	return claim
}

// bind creates a claim and waits until it is Bound.
func (w *world) bind(name string, options ...manifest.ClaimOption) lab.Binding {
	w.t.Helper()
	return w.awaitBound(w.claim(name, options...))
}

// awaitBound waits until the claim is Bound and healthy on both sides, and fails if the tenant says so first.
func (w *world) awaitBound(claim *corev1.PersistentVolumeClaim) (binding lab.Binding) {
	w.t.Helper()
	pairedByHand := claim.Spec.VolumeName != "" && claim.Annotations[boundByController] == ""
	volume := w.tenant.awaitVolume(claim)
	// A tenant's binder does not ask the host before it binds a pair that the tenant made: with a volume of its own,
	// with a copy that it named, or with a copy that it freed, which the binder then marks as bound by itself.
	tenantsPair := volume.Annotations[provisionedBy] != copyProvisioner || pairedByHand || volume.Annotations[boundByController] != ""
	if mayBeEarly := w.setup.has(withBinder) && tenantsPair; !mayBeEarly {
		if _, err := w.syncer.ReadBinding(w.t.Context(), claim); err != nil {
			w.t.Fatalf("the tenant says Bound too early: %v", err)
		}
	}
	w.await(func(ctx context.Context) (err error) {
		if binding, err = w.syncer.ReadBinding(ctx, claim); err != nil {
			return err
		}
		return same("the Bound claim's problem", condition(binding.Claim, syncedCondition), nil)
	})
	return binding
}

// stillBound checks that the binding is as it was: the same host claim, on the same volume.
func (w *world) stillBound(before lab.Binding) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := w.syncer.ReadBinding(ctx, before.Claim)
		return errors.Join(err, w.host.kept(before.HostClaim)(ctx))
	}
}

// awaitHostClaim waits until the claim has reached the host.
func (w *world) awaitHostClaim(claim *corev1.PersistentVolumeClaim) *corev1.PersistentVolumeClaim {
	w.t.Helper()
	hostClaim := w.syncer.HostClaim(claim)
	w.host.awaitExists(hostClaim)
	return hostClaim
}

func (w *world) awaitNothingLeft(binding lab.Binding) {
	w.t.Helper()
	w.await(func(ctx context.Context) error { return w.syncer.CheckNothingLeft(ctx, binding) })
}

// awaitProblem waits until the claim's condition says the phrase, and a Warning event says the same.
func (w *world) awaitProblem(claim *corev1.PersistentVolumeClaim, phrase string) {
	w.t.Helper()
	w.await(func(ctx context.Context) error {
		if err := w.tenant.Refresh(ctx, claim); err != nil {
			return err
		}
		problem := condition(claim, syncedCondition)
		if problem == nil || problem.Status != corev1.ConditionFalse || problem.Reason == "" || !strings.Contains(problem.Message, phrase) {
			return fmt.Errorf("%s has no problem that says %q: %+v", w.tenant.Describe(claim), phrase, claim.Status)
		}
		event, err := w.tenant.FindEvent(ctx, claim, corev1.EventTypeWarning, problem.Message)
		if err != nil {
			return err
		}
		return same("the event's source", event.Source.Component, eventSource)
	})
}

// pending checks that the tenant's claim is still waiting.
func (w *world) pending(claim *corev1.PersistentVolumeClaim) func(context.Context) error {
	return w.tenant.inPhase(claim, corev1.ClaimPending)
}

func condition(claim *corev1.PersistentVolumeClaim, name corev1.PersistentVolumeClaimConditionType) *corev1.PersistentVolumeClaimCondition {
	for i, condition := range claim.Status.Conditions {
		if condition.Type == name {
			return &claim.Status.Conditions[i]
		}
	}
	return nil
}

// pod creates a pod with one volume, on a node or, with "", on none yet.
func (w *world) pod(node string, source corev1.VolumeSource) *corev1.Pod {
	w.t.Helper()
	return w.podNamed("app", node, source)
}

func (w *world) podNamed(name, node string, source corev1.VolumeSource) *corev1.Pod {
	w.t.Helper()
	pod := manifest.Pod(w.namespace, name, node, source)
	// A pod is refused until its namespace has the default service account.
	w.await(func(ctx context.Context) error { return w.tenant.Create(ctx, pod) })
	return pod
}

func using(claim *corev1.PersistentVolumeClaim) corev1.VolumeSource {
	return corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}}
}

// discard deletes objects in the tenant, and waits until they have gone.
func (w *world) discard(objects ...client.Object) {
	w.t.Helper()
	w.tenant.remove(objects...)
	w.tenant.awaitGone(objects...)
}

func (w *world) bindOnHost(claim *corev1.PersistentVolumeClaim) *corev1.PersistentVolumeClaim {
	w.t.Helper()
	w.host.create(claim)
	w.host.awaitVolume(claim)
	if w.host.minor() >= 37 { // The host's last write to the claim is yet to come.
		w.host.awaitState(claim, func() error {
			return same("it says Unused", condition(claim, corev1.PersistentVolumeClaimUnused) != nil, true)
		})
	}
	return claim
}

// awaitHeldBack creates a claim that must be told the phrase, and must not reach the host.
func (w *world) awaitHeldBack(name, phrase string, options ...manifest.ClaimOption) {
	w.t.Helper()
	claim := w.claim(name, options...)
	w.awaitProblem(claim, phrase)
	w.holds(w.host.absent(w.syncer.HostClaim(claim)))
	w.discard(claim)
}

func (w *world) request(claim *corev1.PersistentVolumeClaim, size string) {
	w.t.Helper()
	w.tenant.edit(claim, func() { manifest.OfSize(size)(claim) })
}

// awaitCapacity waits until a resize has ended, on the host claim that the binding began with.
func (w *world) awaitCapacity(b lab.Binding, size string) {
	w.t.Helper()
	want := manifest.Storage(size)
	w.tenant.awaitState(b.Claim, func() error {
		return errors.Join(
			same("capacity", b.Claim.Status.Capacity, want),
			same("conditions", manifest.Conditions(b.Claim), nil),
			same("resize status", b.Claim.Status.AllocatedResourceStatuses, nil),
		)
	})
	w.tenant.awaitState(b.Volume, func() error { return same("capacity", b.Volume.Spec.Capacity, want) })
	w.host.awaitState(b.HostVolume, func() error { return same("capacity", b.HostVolume.Spec.Capacity, want) })
	w.must(w.stillBound(b)(w.t.Context()))
}

// schedule plays this side's scheduler.
func (s side) schedule(claim *corev1.PersistentVolumeClaim, node string) {
	s.t.Helper()
	s.edit(claim, func() { manifest.OnNode(node)(claim) })
}

func (s side) selects(claim *corev1.PersistentVolumeClaim, node string) func(context.Context) error {
	return s.inState(claim, func() error {
		return same("selected node", claim.Annotations[manifest.SelectedNodeAnnotation], node)
	})
}

func (w *world) awaitBoundOn(claim *corev1.PersistentVolumeClaim, node string) {
	w.t.Helper()
	b, want := w.awaitBound(claim), provisioner.NodeAffinity(node)
	w.must(same("the host volume's node", b.HostVolume.Spec.NodeAffinity, want))
	// A stand-in cannot know.
	if !w.setup.has(underRole) {
		w.must(same("the volume's node", b.Volume.Spec.NodeAffinity, want))
	}
}
