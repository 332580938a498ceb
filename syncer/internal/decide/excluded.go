package decide

import (
	"slices"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/volume"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

func excluded(env *world.Env) plan.Verdict {
	return plan.Stuck.Because(plan.OtherControlPlane,
		"Another control plane owns the data of %q in host namespace %q, so nothing here is synced. Pods that name a claim which it has too may mount its disk.",
		env.Names.Name, env.Names.HostNamespace).
		Mend("Give this control plane another --name or --host-namespace. To move the data here instead, run `volbridge handover`.")
}

// standAside is the plan for any object of a control plane that does not own the data. Its deletions are let through,
// and forgotten: a later handover must not carry out what was deleted in a drill.
func standAside(v world.View, subject client.Object) plan.Plan {
	if subject == nil {
		return plan.Plan{}
	}
	if subject.GetDeletionTimestamp() != nil {
		var p plan.Plan
		if tenant, isVolume := subject.(*corev1.PersistentVolume); isVolume && volume.WaitsForItsPhase(v, tenant) {
			p = volume.MarkReleased(tenant)
		}
		return p.LetGo(subject, "another control plane owns the data, which stays")
	}
	switch subject := subject.(type) {
	case *corev1.PersistentVolumeClaim:
		if plan.IsHeld(subject) || v.Selects(subject) && subject.Status.Phase != corev1.ClaimBound {
			return plan.Say(excluded(v.Env))
		}
	case *snapshotv1.VolumeSnapshot:
		return plan.Say(excluded(v.Env))
	}
	return plan.Plan{}
}

// takesFromOwner reports whether a plan would write to a host object whose owner has had to take it back from us.
func takesFromOwner(env *world.Env, p plan.Plan) bool {
	return slices.ContainsFunc(p.Writes, func(w plan.Write) bool {
		if w.Side != world.Host || w.Before == nil {
			return false
		}
		record := env.Names.RecordOf(w.Before)
		return record != nil && record.Rival != "" && record.Rival == env.Names.ControlPlane
	})
}
