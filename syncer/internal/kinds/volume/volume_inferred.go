package volume

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Without the right to patch a volume we cannot mark it, and once its claim has gone only the name in its claimRef says
// whose it was. The syncer never acts on that. Commands show it, and say that it is inferred.

// seemsLeftBehind reports whether an unmarked host volume has outlived a claim that the tenant could have had.
func seemsLeftBehind(env *view.Env, host *corev1.PersistentVolume) bool {
	ref, phase := translate.Referent(host.Spec.ClaimRef), host.Status.Phase
	_, lent := env.LentAs(ref.Key())
	return env.IsCommand && env.Names.Naming != config.NamingSame && ref.Namespace == env.Names.HostNamespace && !lent &&
		(phase == corev1.VolumeFailed || phase == corev1.VolumeReleased) && host.Labels[translate.TenantLabel] == "" && view.Infer(ref.Name).Fits(env.Names.Name)
}

// isInferred reports whether such a volume is one that the tenant is not shown.
func (in volumePair) isInferred() bool {
	return in.Tenant == nil && !in.Aliased && in.Record == nil && in.Released() && seemsLeftBehind(in.Env, in.Host)
}

// isInferredOrphan leaves out one that the host is erasing.
func (in volumePair) isInferredOrphan() bool {
	return in.isInferred() && in.State != disk.Reclaiming && in.Host.DeletionTimestamp == nil
}

func (in volumePair) inferredVerdict() plan.Verdict {
	return plan.LeftAsOrphan("pv/"+in.Name, "Host PV %q is retained, and has no volbridge label. Its ownership is inferred from the name of its last PVC, %s.",
		in.HostName, translate.Referent(in.Host.Spec.ClaimRef).Key())
}

// asInferred has a repair say what it goes by.
func (in volumePair) asInferred(step kind.Step) kind.Step {
	hostClaim := in.Host.Spec.ClaimRef.Name
	step.Effect += " (ownership is inferred from the PVC name " + hostClaim + ")"
	if key, isSure := view.Infer(hostClaim).Claim(); isSure {
		step.Alias = view.Pair{Kind: view.Claim, Key: key}
	} else {
		step.Doubt = "another virtual cluster's PVC could have had that name"
	}
	return step
}

// markInferred records what the person who runs recover has confirmed, so that the tenant can use the volume again.
func (in volumePair) markInferred() plan.Plan {
	if !in.Access[view.Volume].Patch {
		return plan.Plan{}
	}
	host, record := in.Edit()
	key, isSure := view.Infer(host.Spec.ClaimRef.Name).Claim()
	record.LastClaim, record.Inherited = translate.Identity{Namespace: key.Namespace, Name: key.Name}, !isSure
	in.Names.Store(host, record)
	return plan.Plan{}.Change(view.Host, in.Host, host, "mark the PV as the virtual cluster's")
}
