package repair

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/claim"
	"github.com/volbridge/volbridge/syncer/internal/class"
	"github.com/volbridge/volbridge/syncer/internal/convert"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/volume"
	"github.com/volbridge/volbridge/syncer/internal/world"
	"github.com/volbridge/volbridge/translate"
)

// Release takes our finalizer and our condition off a tenant's object. The host is left as it is.
func Release(v world.View, pair world.Pair) Step {
	var p plan.Plan
	obj := v.Get(world.Ref{Collection: world.Collection{Side: world.Tenant, Kind: pair.Kind}, Key: pair.Key})
	if obj == nil {
		return Step{}
	}
	// The condition goes first: without its finalizer, a claim that is being deleted is gone at once.
	if before, isClaim := obj.(*corev1.PersistentVolumeClaim); isClaim {
		after := before.DeepCopy()
		after.Status.Conditions = slices.DeleteFunc(after.Status.Conditions, func(condition corev1.PersistentVolumeClaimCondition) bool {
			return condition.Type == translate.SyncedCondition
		})
		p = p.ChangeStatus(before, after, "remove our condition")
	}
	if before, isVolume := obj.(*corev1.PersistentVolume); isVolume && volume.WaitsForItsPhase(v, before) {
		p = volume.MarkReleased(before)
	}
	why := "remove our finalizer"
	if obj.GetDeletionTimestamp() != nil {
		why += "; it is being deleted, and what it has on the host stays as an orphan"
	}
	return summed(p.LetGo(obj, why), nil)
}

// ReleaseToVCluster is Release, and also leaves the marks under which vCluster takes a pair for its own.
// Orphans keep our record and are shielded: vCluster deletes a host object of its own that has no twin.
func ReleaseToVCluster(v world.View, pair world.Pair) Step {
	var p plan.Plan
	var host client.Object
	switch pair.Kind {
	case world.Class:
		if in := class.Gather(v, pair.Key.Name); in.Record != nil {
			host = in.Private
			p = handOver(v, in.Private, in.Private.DeepCopy(), *in.Record, in.Paired() && in.Tenant.DeletionTimestamp == nil)
		}
	case world.Claim:
		if in := claim.Gather(v, pair.Key); in.Record != nil {
			host = in.Host
			p = handOver(v, in.Host, in.Host.DeepCopy(), *in.Record, in.Paired() && in.Claim.DeletionTimestamp == nil)
			if in.Record.Retain && in.Paired() && p.Busy() {
				p.Writes[0].Why += "; NOTE: vCluster will not honour the Retain that we could not set, so set it on host volume " + in.Host.Spec.VolumeName
			}
		}
	case world.Volume:
		in := volume.Gather(v, pair.Key.Name)
		if in.Host != nil && in.Ours() {
			host = in.Host
		}
		p = releaseVolume(v, in)
	}
	p.Writes = append(p.Writes, Release(v, pair).Writes...)
	return summed(p, host)
}

func handOver(v world.View, before, after client.Object, record convert.Record, paired bool) plan.Plan {
	switch {
	case paired && record.FromVCluster:
		return plan.Plan{}
	case paired:
		v.Names.HandToVCluster(after, record)
		return plan.Plan{}.Change(world.Host, before, after, "mark it as vCluster's")
	case record.FromVCluster:
		v.Names.Store(after, record)
	}
	convert.Shield(after)
	return plan.Plan{}.Change(world.Host, before, after, "shield the orphan from vCluster")
}

func releaseVolume(v world.View, in volume.Input) plan.Plan {
	var p plan.Plan
	paired := in.Paired() && in.Tenant.DeletionTimestamp == nil
	if in.Made && in.Record != nil && in.Ours() {
		host := in.Host.DeepCopy()
		if paired && convert.IsReservation(host.Spec.ClaimRef) {
			// vCluster leaves the matching to the host, which needs the volume free or reserved for a real name.
			host.Spec.ClaimRef = nil
			if ref := in.Tenant.Spec.ClaimRef; ref != nil {
				key := v.Names.HostKey(convert.Referent(ref).Key())
				host.Spec.ClaimRef = convert.Identity{Namespace: key.Namespace, Name: key.Name}.ClaimRef()
			}
		}
		p = handOver(v, in.Host, host, *in.Record, paired)
	}
	// A volume of the tenant's that is not on the host keeps its shield, or vCluster would delete or export it.
	if in.Tenant != nil && (paired || !in.Made) {
		after := in.Tenant.DeepCopy()
		convert.UnshieldForVCluster(after)
		p = p.Change(world.Tenant, in.Tenant, after, "let vCluster look after the volume")
	}
	return p
}

// Adopt shields a tenant's volume, so that vCluster's stand-in controller leaves it alone once its volume sync is off.
func Adopt(v world.View, pair world.Pair) Step {
	if pair.Kind != world.Volume {
		return Step{}
	}
	before := v.Volume(world.Tenant, pair.Key.Name)
	if before == nil {
		return Step{}
	}
	after := before.DeepCopy()
	convert.Shield(after)
	return summed(plan.Plan{}.Change(world.Tenant, before, after, "label it, so that vCluster leaves it alone"), nil)
}

func summed(p plan.Plan, host client.Object) Step {
	var whys []string
	for _, write := range p.Writes {
		whys = append(whys, write.Why)
	}
	return doing(p, host, strings.Join(whys, ", "))
}
