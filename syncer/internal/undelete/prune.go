package undelete

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// A namespace's user ends a kept disk by undeleting it as a claim that is not to be kept, and deleting that. So they need
// no other right, and the disk goes the way of any other.

// prunesAnnotation holds the name of the deleted claim, on the claim that is made only to be deleted.
const prunesAnnotation = "volbridge.io/prunes"

// Pruning returns the job whose claim is deleted to end a kept disk.
func Pruning(tenant client.Client, disk kind.Leftover) Job {
	job := NewJob(tenant, disk, "prune-"+string(disk.Claim.UID))
	job.Claim.Labels, job.Claim.Annotations = nil, map[string]string{translate.KeepAnnotation: "false", prunesAnnotation: disk.Claim.Name}
	translate.AskBack(job.Claim, disk.Claim.UID)
	return job
}

// UnfinishedPruning returns the job of an earlier run that has made its claim, and has not deleted it.
func (s Sight) UnfinishedPruning(tenant client.Client, want view.Pair) (job Job, isFound bool) {
	for _, claim := range s.Claims {
		was := &corev1.PersistentVolumeClaim{Spec: claim.Spec}
		was.Namespace, was.Name = claim.Namespace, claim.Annotations[prunesAnnotation]
		if disk := (kind.Leftover{Claim: was, Bytes: claim.Spec.Resources.Requests.Storage().Value()}); was.Name != "" && isNamed(disk, want) {
			return Job{Tenant: tenant, Disk: disk, Claim: claim}, true
		}
	}
	return Job{}, false
}

// Prune carries out a job from Pruning. It returns once the claim has gone.
func (j Job) Prune(ctx context.Context) error {
	claim, err := j.present(ctx)
	if err == nil && (claim == nil || claim.DeletionTimestamp == nil) {
		if err = j.Finish(ctx); err == nil {
			err = client.IgnoreNotFound(j.Tenant.Delete(ctx, j.Claim))
		}
	}
	if err != nil {
		return err
	}
	return await(ctx, func(ctx context.Context) (string, error) {
		claim, err := j.present(ctx)
		if claim == nil {
			return "", err
		}
		return j.seeOff(ctx, claim)
	})
}
