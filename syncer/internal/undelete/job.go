package undelete

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/repair"
	"github.com/volbridge/volbridge/syncer/internal/report"
	"github.com/volbridge/volbridge/translate"
)

const pollEvery = 250 * time.Millisecond

// Job gives one name a disk back. It keeps no state, so that a second run finishes what the first began.
type Job struct {
	Tenant client.Client
	Disk   kind.Leftover
	// Claim is the claim to create.
	Claim *corev1.PersistentVolumeClaim
	// Replace lets it delete a claim that has the name, and RestartPods the pods that hold that one.
	Replace, RestartPods bool
}

// NewJob returns the job that brings a disk back under a name.
func NewJob(tenant client.Client, disk kind.Leftover, name string) Job {
	return Job{Tenant: tenant, Disk: disk, Claim: translate.Undeleted(disk.Claim, name)}
}

// present returns the claim that has the name, or nil.
func (j Job) present(ctx context.Context) (*corev1.PersistentVolumeClaim, error) {
	var claim corev1.PersistentVolumeClaim
	if err := j.Tenant.Get(ctx, client.ObjectKeyFromObject(j.Claim), &claim); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return &claim, nil
}

// isResult reports whether a claim has the disk, or is about to.
func (j Job) isResult(claim *corev1.PersistentVolumeClaim) bool {
	volume := claim.Spec.VolumeName
	return claim.DeletionTimestamp == nil && (j.Disk.Awaited && (volume == "" || volume == j.Claim.Spec.VolumeName) || translate.Undeletes(claim) == j.Disk.Claim.UID)
}

// Effect says what the job would do, or why it can do nothing.
func (j Job) Effect(ctx context.Context) (effect string, isBlocked bool, err error) {
	present, err := j.present(ctx)
	recreate := "recreate the PVC on PV " + j.Claim.Spec.VolumeName + ", with its data"
	if j.Disk.Policy != "" {
		recreate += " and the reclaim policy " + string(j.Disk.Policy)
	}
	switch isSameName := j.Claim.Name == j.Disk.Claim.Name; {
	case err != nil:
		return "", false, err
	case !isSameName && j.isStillOnHost(ctx):
		return "it still has its name on the host, so it can come back only under that name", true, nil
	case present == nil:
		return recreate, false, nil
	case j.isResult(present):
		return "nothing: the PVC has been made, and waits for the syncer", false, nil
	case present.UID == j.Disk.Claim.UID && present.DeletionTimestamp != nil:
		return "take the deletion back: let the Terminating PVC go, and " + recreate, false, nil
	case present.UID == j.Disk.Claim.UID:
		return "the PVC is still there; `volbridge explain " + kind.Arguments("pvc", client.ObjectKeyFromObject(present)) + "` says how it gets its disk back", true, nil
	case !j.Replace && translate.Heir(present) != j.Disk.Claim.UID:
		return "a PVC of this name exists; give --replace to put the old disk in its place, or another name with --as", true, nil
	}
	return "delete the PVC that has the name, keep its disk in turn, and " + recreate + j.podsEffect(ctx), false, nil
}

// isStillOnHost reports whether the disk's claim has not come as far as a deletion on the host.
func (j Job) isStillOnHost(ctx context.Context) bool {
	var was corev1.PersistentVolumeClaim
	return j.Disk.Awaited || j.Tenant.Get(ctx, client.ObjectKeyFromObject(j.Disk.Claim), &was) == nil && was.UID == j.Disk.Claim.UID && was.DeletionTimestamp != nil
}

func (j Job) podsEffect(ctx context.Context) string {
	pods, err := j.pods(ctx)
	var names []string
	for _, pod := range pods {
		names = append(names, pod.Name)
	}
	switch {
	case err != nil:
		return "; any pod that uses it must restart"
	case len(names) == 0:
		return ""
	case j.RestartPods:
		return "; restart these pods: " + kind.Listed(names)
	}
	return "; these pods must restart, which --restart-pods does: " + kind.Listed(names)
}

// pods returns those that hold the claim of the name.
func (j Job) pods(ctx context.Context) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := j.Tenant.List(ctx, &pods, client.InNamespace(j.Claim.Namespace))
	return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool {
		return pod.Spec.NodeName == "" || !cluster.ClaimsOf(&pod).Has(j.Claim.Name)
	}), err
}

// Begin makes the request. From then on the syncer and the name's next claim can finish the job without us.
func (j Job) Begin(ctx context.Context) error {
	return retry.OnError(retry.DefaultBackoff, func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }, func() error {
		present, err := j.present(ctx)
		switch {
		case err != nil:
			return err
		case present == nil:
			return j.create(ctx)
		case j.isResult(present):
			return nil
		case !j.Replace && present.UID != j.Disk.Claim.UID && translate.Heir(present) != j.Disk.Claim.UID:
			return errors.New("a PVC of this name has just been created; give --replace to put the old disk in its place")
		}
		err = j.edit(ctx, present, func() {
			if translate.LeaveNameTo(present, j.Disk.Claim.UID); present.DeletionTimestamp == nil {
				controllerutil.AddFinalizer(present, translate.Finalizer)
			}
		})
		if err != nil || present.DeletionTimestamp != nil {
			return err
		}
		return j.Tenant.Delete(ctx, present, client.Preconditions{UID: &present.UID})
	})
}

func (j Job) edit(ctx context.Context, claim *corev1.PersistentVolumeClaim, change func()) error {
	before := claim.DeepCopy()
	change()
	return j.Tenant.Patch(ctx, claim, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// create makes the claim, unless its namespace has yet to finish going.
func (j Job) create(ctx context.Context) error {
	// Someone with rights in that namespace alone may not even read it.
	err := j.Tenant.Create(ctx, j.Claim.DeepCopy())
	if apierrors.IsNotFound(err) {
		if err = repair.EnsureNamespace(ctx, j.Tenant, j.Claim.Namespace); err == nil {
			err = j.Tenant.Create(ctx, j.Claim.DeepCopy())
		}
	}
	if apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return nil
	}
	return err
}

// Finish returns once the syncer has bound a claim of the name to the disk.
func (j Job) Finish(ctx context.Context) error { return await(ctx, j.step) }

// await repeats a step for as long as it has something to wait for.
func await(ctx context.Context, step func(context.Context) (awaits string, err error)) error {
	for last := "the virtual cluster has not answered"; ; {
		awaits, err := step(ctx)
		switch {
		case ctx.Err() != nil:
			return fmt.Errorf("%w: %s", context.Cause(ctx), last)
		case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err):
		case err != nil || awaits == "":
			return err
		}
		last = cmp.Or(awaits, last)
		select {
		case <-ctx.Done():
		case <-time.After(pollEvery):
		}
	}
}

const silence = "the syncer has not answered; see whether it runs"

func (j Job) step(ctx context.Context) (awaits string, err error) {
	claim, err := j.present(ctx)
	switch {
	case err != nil:
		return "", err
	case claim == nil:
		return "its namespace is still being deleted", j.create(ctx)
	case claim.DeletionTimestamp != nil:
		return j.seeOff(ctx, claim)
	case claim.Spec.VolumeName != "" && claim.Spec.VolumeName != j.Claim.Spec.VolumeName:
		return "", fmt.Errorf("another PVC has taken the name, on PV %s", claim.Spec.VolumeName)
	case claim.Status.Phase == corev1.ClaimBound && translate.Undeletes(claim) == "" && plan.HasFinalizer(claim):
		return "", nil
	}
	verdict := report.Published(claim, nil, time.Now())
	if verdict.State == plan.Stuck {
		return "", errors.New(verdict.Text())
	}
	return cmp.Or(verdict.Text(), silence), nil
}

// seeOff helps the claim that has the name to go.
func (j Job) seeOff(ctx context.Context, claim *corev1.PersistentVolumeClaim) (awaits string, err error) {
	switch verdict := report.Published(claim, nil, time.Now()); {
	case translate.Heir(claim) == claim.UID && !plan.HasFinalizer(claim) && slices.Contains(claim.Finalizers, translate.ClaimProtection):
		// The syncer has left the host claim as it is, so the pods keep their disk.
		return silence, j.edit(ctx, claim, func() { controllerutil.RemoveFinalizer(claim, translate.ClaimProtection) })
	case verdict.Reason == plan.RestartPods:
		return verdict.Text(), j.restartPods(ctx)
	default:
		return cmp.Or(verdict.Text(), silence), nil
	}
}

func (j Job) restartPods(ctx context.Context) error {
	pods, err := j.pods(ctx)
	if apierrors.IsForbidden(err) && !j.RestartPods {
		return errors.New("the pods that use it must restart first; then run this again")
	}
	var left []string
	for _, pod := range pods {
		switch {
		case pod.DeletionTimestamp != nil:
		case j.RestartPods && metav1.GetControllerOf(&pod) != nil:
			err = cmp.Or(err, client.IgnoreNotFound(j.Tenant.Delete(ctx, &pod, client.Preconditions{UID: &pod.UID})))
		default:
			left = append(left, pod.Name)
		}
	}
	switch {
	case err != nil || len(left) == 0:
		return err
	case j.RestartPods:
		return fmt.Errorf("nothing would create these pods again, so they were not deleted: %s. Recreate them yourself, and run this again", kind.Listed(left))
	}
	return fmt.Errorf("these pods must restart first: %s. Run this again with --restart-pods, or once you have deleted them", kind.Listed(left))
}
