package chaos

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
)

// Mistakes are the faults that an operator or a machine brings about. Each runs syncers of its own for a while.
func (w *Workload) Mistakes(ctx context.Context) ([]Fault, error) {
	follower, err := w.syncer.As(ctx, w.syncer.Name+"-follower")
	if err != nil {
		return nil, err
	}
	limited, grant, err := w.syncer.AsServiceAccount(ctx, w.syncer.Name+"-limited")
	if err != nil {
		return nil, err
	}
	stop := w.syncer.Stop
	return []Fault{
		{"second control plane", []step{w.Settle, w.runDrill}},
		{"lost right", []step{w.Settle, stop, w.withoutRight(limited, grant), w.start}},
		{"frozen leader", []step{stop, w.freezeLeader(follower), stop, w.start}},
	}, nil
}

// runDrill brings a backup up beside the tenant, deletes every claim in it, and restarts the original's syncer.
func (w *Workload) runDrill(ctx context.Context) (err error) {
	backup, err := w.syncer.Tenant.BackUp(ctx)
	if err != nil {
		return err
	}
	// A copy with the latest beat, in the same place, would pass for a replica.
	if err := inOrder(ctx, w.Burst, w.Settle, w.syncer.AwaitHeartbeat); err != nil {
		return err
	}
	restored, err := w.syncer.Tenant.StartCopy(ctx, backup)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, restored.Close()) }()
	drill, err := w.syncer.Beside(ctx, restored, w.syncer.Name+"-drill")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, drill.Stop(ctx), drill.Check()) }()

	deleteAll := func(ctx context.Context) error {
		if err := restored.Client.DeleteAllOf(ctx, &corev1.PersistentVolumeClaim{}, client.InNamespace(w.namespace)); err != nil {
			return err
		}
		return lab.Eventually(ctx, patience, func(ctx context.Context) error {
			var claims corev1.PersistentVolumeClaimList
			if err := restored.Client.List(ctx, &claims); err != nil || len(claims.Items) == 0 {
				return err
			}
			return fmt.Errorf("the copy still has %d claims", len(claims.Items))
		})
	}
	if err := inOrder(ctx, starting(drill), w.syncer.Stop, deleteAll, w.Burst, w.start, w.Settle); err != nil {
		return err
	}
	if writes, err := w.syncer.Host.Writes(drill.HostIdentity.User); err != nil || len(writes) > 0 {
		return errors.Join(err, fmt.Errorf("the copy wrote to the host: %v", writes))
	}
	return nil
}

func starting(syncer *lab.Syncer, flags ...string) step {
	return func(ctx context.Context) error { return syncer.Start(ctx, Settings, flags...) }
}

// withoutRight starts a syncer that has lost its ClusterRoleBinding, and gives that back while it runs.
func (w *Workload) withoutRight(limited *lab.Syncer, grant *lab.Grant) step {
	return func(ctx context.Context) error {
		var shown []*corev1.PersistentVolume
		for _, c := range w.retained {
			if volume := c.binding.Volume.DeepCopy(); w.syncer.Tenant.Refresh(ctx, volume) == nil {
				shown = append(shown, volume)
			}
		}
		err := inOrder(ctx, grant.Revoke, starting(limited), w.Burst, grant.Give, w.Settle)
		for _, volume := range shown {
			err = errors.Join(err, w.syncer.Tenant.Refresh(ctx, volume))
		}
		return errors.Join(err, limited.Stop(ctx), limited.Check())
	}
}

// freezeLeader stops the leader in a burst, lets a follower serve two more, and wakes the leader.
func (w *Workload) freezeLeader(follower *lab.Syncer) step {
	const elect = "--leader-elect"
	freeze := func(context.Context) error { return w.syncer.Freeze() }
	thaw := func(ctx context.Context) error {
		logged := len(w.syncer.Log())
		if err := w.syncer.Thaw(); err != nil {
			return err
		}
		return lab.Eventually(ctx, patience, func(context.Context) error {
			if !strings.Contains(w.syncer.Log()[logged:], "msg=following") {
				return errors.New("the old leader does not follow")
			}
			return nil
		})
	}
	return func(ctx context.Context) error {
		err := inOrder(ctx, starting(w.syncer, elect), starting(follower, elect), w.Burst, freeze, w.Burst, w.Settle, w.Burst, w.Settle, thaw, w.Settle)
		return errors.Join(err, follower.Stop(ctx), follower.Check())
	}
}
