package repair

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/claim"
	"github.com/volbridge/volbridge/syncer/internal/class"
	"github.com/volbridge/volbridge/syncer/internal/convert"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/snapshot"
	"github.com/volbridge/volbridge/syncer/internal/volume"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// Recover makes an orphan's tenant object again. It pairs nothing itself: the syncer adopts the orphan
// by the same decision as for a manifest that is applied again.
func Recover(v world.View, pair world.Pair) Step {
	switch pair.Kind {
	case world.Class:
		return recoverClass(class.Gather(v, pair.Key.Name))
	case world.Volume:
		return recoverVolume(v, volume.Gather(v, pair.Key.Name))
	case world.Claim:
		return recoverClaim(v, claim.Gather(v, pair.Key))
	case world.Snapshot:
		return recoverSnapshot(snapshot.Gather(v, pair.Key))
	}
	return Step{}
}

// inTheWay blocks the recovery of an orphan whose name is held by an object that cannot adopt it.
func inTheWay(step Step, p plan.Plan) Step {
	if !refusesOrphan(p.Verdict) {
		return Step{}
	}
	return blocked(step.Host, "the tenant has another object of this name. "+p.Verdict.Text())
}

func refusesOrphan(verdict plan.Verdict) bool {
	switch verdict.Reason {
	case plan.OrphanDiffers, plan.Crossed, plan.KeptOnHost, plan.Lost:
		return true
	}
	return false
}

func recoverClass(in class.Input) Step {
	var p plan.Plan
	switch {
	case in.Record == nil || in.Paired():
		return Step{}
	case in.Tenant != nil && !convert.IsOffer(in.Tenant):
		return inTheWay(Step{Host: in.Private}, class.Decide(in))
	case in.Tenant != nil:
		p = p.Delete(world.Tenant, in.Tenant, "the tenant's own class takes its name back")
	}
	again := in.Record.Class.NewClass(in.Record.TenantMeta(in.Private), in.Private)
	return doing(p.Create(world.Tenant, again, "recover the class"), in.Private, "make the class again")
}

func recoverVolume(v world.View, in volume.Input) Step {
	switch {
	case !in.Orphaned():
		return Step{}
	case in.Tenant != nil:
		return inTheWay(Step{Host: in.Host}, volume.Decide(in))
	}
	var ref *corev1.ObjectReference
	effect := "make the volume again, free"
	switch {
	case in.ClaimRecord != nil:
		ref = convert.Identity{Namespace: in.ClaimRecord.Namespace, Name: in.ClaimRecord.Name}.ClaimRef()
		effect = "make the volume again, for claim " + in.ClaimRecord.Key().String()
	case in.Released():
		if ref = in.Record.HeldBy.ClaimRef(); ref.UID == "" {
			ref = convert.Reservation(v.Names.HostNamespace)
		}
		effect = "make the volume again, Released"
	case in.Made:
		ref = in.Record.Volume.ClaimRef
	}

	var again *corev1.PersistentVolume
	if in.Made {
		again = &corev1.PersistentVolume{ObjectMeta: in.Record.TenantMeta(in.Host), Spec: *in.Record.Volume.DeepCopy()}
		again.Spec.ClaimRef, again.Spec.Capacity, again.Spec.PersistentVolumeReclaimPolicy = ref, in.Host.Spec.Capacity, in.Policy()
		convert.Shield(again)
	} else {
		again = in.NewCopy(class.TenantName(v, storagevolume.GetPersistentVolumeClass(in.Host)), ref)
	}
	step := doing(plan.Plan{}.Create(world.Tenant, again, "recover the volume"), in.Host, effect)
	step.Needs = []world.Pair{named(world.Class, storagevolume.GetPersistentVolumeClass(again))}
	return step
}

func recoverClaim(v world.View, in claim.Input) Step {
	switch {
	case in.Replaced() && in.Host.DeletionTimestamp == nil && in.Claim.DeletionTimestamp == nil:
		return rebindClaim(v, in)
	case in.Record == nil || in.Paired() || in.Host.DeletionTimestamp != nil:
		return Step{}
	case in.Claim != nil:
		return inTheWay(Step{Host: in.Host}, claim.Decide(in))
	}

	again := &corev1.PersistentVolumeClaim{ObjectMeta: in.Record.TenantMeta(in.Host), Spec: *in.Record.Claim.DeepCopy()}
	if !storagevolume.PersistentVolumeClaimHasClass(again) {
		// The default may have changed since.
		again.Spec.StorageClassName = new(class.TenantName(v, storagevolume.GetPersistentVolumeClaimClass(in.Host)))
	}
	request := in.Host.Spec.Resources.Requests.Storage()
	if size := in.Host.Status.Capacity.Storage(); in.Host.Status.Phase == corev1.ClaimBound && size.Cmp(*request) < 0 {
		request = size // A resize is under way, and a claim that asks for more than its orphan has is refused.
	}
	again.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: *request}
	if in.Host.Spec.VolumeName != "" {
		again.Spec.VolumeName = volume.NameFor(v, again, in.Host)
		if volume.Gather(v, again.Spec.VolumeName).HostName != in.Host.Spec.VolumeName {
			return blocked(in.Host, fmt.Sprintf("its volume is %s, and the tenant has a volume of its own by that name; delete that first", again.Spec.VolumeName))
		}
	}

	p := unkeep(v.Env, in.Host, *in.Record)
	effect := "make the claim again, and its namespace if need be"
	if in.Record.Ephemeral {
		effect += "; it was a pod's ephemeral claim, and a new pod of that name will wait until it is deleted"
	}
	step := doing(p.Create(world.Tenant, again, "recover the claim"), in.Host, effect)
	step.Needs = []world.Pair{named(world.Class, storagevolume.GetPersistentVolumeClaimClass(again)), named(world.Volume, again.Spec.VolumeName)}
	step.OnlyByName = in.Record.Ephemeral
	return step
}

// unkeep lets an orphan that was kept on purpose be adopted.
func unkeep(env *world.Env, host client.Object, record convert.Record) plan.Plan {
	if !record.Kept {
		return plan.Plan{}
	}
	record.Kept = false
	return plan.Plan{}.Change(world.Host, host, env.Names.WithRecord(host, record), "let the orphan be adopted")
}

func named(kind world.Kind, name string) world.Pair {
	return world.Pair{Kind: kind, Key: types.NamespacedName{Name: name}}
}
