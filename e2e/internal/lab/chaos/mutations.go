package chaos

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
)

const teamLabel = "team"

// Mutations are the faults in which a policy engine changes what the syncer writes.
func (w *Workload) Mutations() []Fault {
	host := w.mutating(w.syncer.Host.Plane, w.syncer.HostIdentity, lab.OverrideLabel(teamLabel, "platform"), w.contestLabel)
	tenant := w.mutating(w.syncer.Tenant, w.syncer.TenantIdentity, lab.StampTime)
	return []Fault{{"host mutating webhook", []step{host}}, {"tenant mutating webhook", []step{tenant}}}
}

// mutating demands that all settles, and that the syncer's writes end, while the webhook is in force.
func (w *Workload) mutating(plane *lab.Plane, user lab.Identity, mutation lab.Mutation, meanwhile ...step) step {
	return func(ctx context.Context) error {
		hook, err := plane.StartWebhook(ctx, "policy-"+w.syncer.Name, user.User, mutation)
		if err != nil {
			return err
		}
		steps := slices.Concat([]step{w.Burst, w.Settle}, meanwhile, []step{awaitNoMoreCalls(hook)})
		return errors.Join(inOrder(ctx, steps...), hook.Stop(ctx))
	}
}

// contestLabel gives a claim a label that the host overrides, and takes it off once the tenant has been told.
func (w *Workload) contestLabel(ctx context.Context) error {
	claim := w.live[0].manifest.DeepCopy()
	if err := w.syncer.Tenant.Edit(ctx, claim, func() { claim.Labels = map[string]string{teamLabel: "shop"} }); err != nil {
		return err
	}
	err := lab.Eventually(ctx, patience, func(ctx context.Context) error {
		isUndone := func(c corev1.PersistentVolumeClaimCondition) bool { return c.Reason == "WriteUndone" }
		if err := w.syncer.Tenant.Refresh(ctx, claim); err != nil || slices.ContainsFunc(claim.Status.Conditions, isUndone) {
			return err
		}
		return fmt.Errorf("claim %s is not told that the host overrides its label", claim.Name)
	})
	return errors.Join(err, w.syncer.Tenant.Edit(ctx, claim, func() { claim.Labels = nil }))
}

func awaitNoMoreCalls(hook *lab.Webhook) step {
	const quiet = 2 * time.Second
	return func(ctx context.Context) error {
		if hook.Calls() == 0 {
			return errors.New("no write of the syncer's reached the webhook")
		}
		return lab.Eventually(ctx, patience, func(context.Context) error {
			before := hook.Calls()
			time.Sleep(quiet)
			if more := hook.Calls() - before; more > 0 {
				return fmt.Errorf("the syncer keeps writing: %d writes in %s", more, quiet)
			}
			return nil
		})
	}
}
