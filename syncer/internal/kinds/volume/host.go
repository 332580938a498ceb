package volume

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/keeper"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// The host controller gathers a disk as the syncer of its tenant would, with nothing in sight on the tenant's side.
// Its pairs have the host's names. It reaches a volume only through that volume's own claimRef.

const namespaceKind view.Kind = "Namespace"

// HostKinds describes namespaces, volumes and claims for the host controller.
func HostKinds() kind.Table {
	patches := func(config.Settings) (bool, bool) { return true, false }
	return kind.Table{{
		Object: &corev1.Namespace{}, List: &corev1.NamespaceList{}, Resource: "namespaces", Word: "namespace", Sides: kind.HostIndexOnly,
		Trim: func(_ *view.Env, obj client.Object) client.Object {
			return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: obj.GetName(), ResourceVersion: obj.GetResourceVersion(), DeletionTimestamp: obj.GetDeletionTimestamp()}}
		},
	}, {
		Object: &corev1.PersistentVolume{}, List: &corev1.PersistentVolumeList{}, Resource: "persistentvolumes", Word: "volume", Short: "pv", Rank: 2,
		Sides: kind.HostIndexOnly, Writes: patches,
		Terms: func(_ *view.Env, _ view.Side, obj client.Object) []string {
			terms := diskTerms(obj.(*corev1.PersistentVolume))
			if note := translate.NoteOn(obj); note != nil && note.ReplacedBy != "" {
				terms = append(terms, heirTerm(note.ReplacedBy))
			}
			return terms
		},
		HostPairs: func(v view.View, obj client.Object) []view.Pair {
			if obj.(*corev1.PersistentVolume).Status.Phase == corev1.VolumeBound {
				return nil // Its claim's pair looks after it.
			}
			return kind.LabelledPair(v, obj)
		},
		Gather: func(v view.View, key types.NamespacedName) kind.Gathered { return gatherHostVolume(v, key.Name) },
	}, {
		Object: &corev1.PersistentVolumeClaim{}, List: &corev1.PersistentVolumeClaimList{}, Resource: "persistentvolumeclaims", Namespaced: true, Word: "claim", Short: short, Rank: 1,
		Sides: kind.HostIndexOnly, Writes: patches, HostPairs: kind.LabelledPair,
		Terms: func(_ *view.Env, _ view.Side, obj client.Object) []string {
			if order := translate.OrderOn(obj); order != nil && order.ReplacedBy != "" {
				return []string{heirTerm(order.ReplacedBy)}
			}
			if obj.(*corev1.PersistentVolumeClaim).Status.Phase == corev1.ClaimPending {
				if _, record := translate.OwnerOf(obj); record != nil && record.Undeletes != "" {
					return []string{undeletesTerm(obj.GetNamespace(), record.Undeletes)}
				}
			}
			return nil
		},
		Gather: func(v view.View, key types.NamespacedName) kind.Gathered { return gatherHostClaim(v, key) },
	}}
}

func undeletesTerm(hostNamespace string, deleted types.UID) string {
	return "undeletes " + hostNamespace + " " + string(deleted)
}

// hostClaim is a host claim of some tenant's, with the disk that its end bears on.
type hostClaim struct {
	kind.HostOnly
	Claim  *corev1.PersistentVolumeClaim
	Record *translate.Record
	Stake  *volumePair
	// Order is the syncer's, or stands for one that can no longer come.
	Order *translate.Order
	// IsNamespaceEnding is gathered only for a claim that is being deleted.
	IsNamespaceEnding bool
}

func gatherHostClaim(v view.View, key types.NamespacedName) hostClaim {
	in := hostClaim{Claim: v.Claim(view.Host, key)}
	if in.Claim == nil {
		return in
	}
	if v, in.Record = v.OfOwner(in.Claim); in.Record == nil {
		return in
	}
	in.Stake, in.Order = gatherStake(v, in.Claim, nil), translate.OrderOn(in.Claim)
	if in.Stake.State != disk.Bound || in.Stake.Host.Spec.ClaimRef.UID != in.Claim.UID || in.Stake.Record == nil && translate.IsPrivate(in.Stake.Host) {
		in.Stake = &volumePair{Env: v.Env, Now: time.Now()}
	}
	if in.Claim.DeletionTimestamp != nil {
		namespace := view.Get[*corev1.Namespace](v, view.Host, namespaceKind, types.NamespacedName{Name: key.Namespace})
		in.IsNamespaceEnding = namespace != nil && namespace.DeletionTimestamp != nil
	}
	if in.Order == nil && in.IsNamespaceEnding && plan.HasFinalizer(in.Claim) {
		in.Order = translate.NewOrder(translate.KeepData, 0) // The syncer that held the claim goes with the namespace.
	}
	if in.Order != nil && in.Order.Data == translate.DeleteData && in.Order.KeepFor.Duration <= 0 {
		in.Stake.gatherEvidence(v)
	} else {
		in.Stake.gatherOwnership(v)
	}
	return in
}

// Decide implements kind.Gathered.
func (in hostClaim) Decide() plan.Plan {
	if in.Record != nil && in.Record.FromVCluster {
		return in.endCustody() // vCluster's own syncer deletes its claims with no order.
	}
	if p := in.serve(); p.HasWrites() || in.Order != nil || !in.isToBeHeld() {
		return p
	}
	return in.Stake.keeper().TakeCustody(in.Stake.Disk)
}

// serve returns the next write that the syncer has asked for.
func (in hostClaim) serve() plan.Plan {
	if in.Record == nil {
		return plan.Plan{}
	}
	k, d, f := in.Stake.keeper(), in.Stake.Disk, in.Stake.facts()
	f.Add(in.Claim)
	if in.Order == nil && in.isToBeHeld() {
		// The mark must show a policy before the request for it is taken off.
		if p := k.TakeCustody(d); p.HasWrites() {
			return p
		}
	}
	if d.State == disk.Bound && (in.Order == nil || d.DeleteIsNoted()) {
		return k.ServePolicy(d, disk.Decide(f))
	}
	if in.Order == nil {
		return plan.Plan{}
	}
	return k.Obey(in.Claim, d, *in.Order, f)
}

// isToBeHeld leaves the binding alone until it is over, and so too a claim that its syncer may have deleted by itself.
func (in hostClaim) isToBeHeld() bool {
	switch {
	case in.Record == nil || in.Stake.State != disk.Bound || in.Claim.Status.Phase != corev1.ClaimBound:
		return false
	case in.Claim.DeletionTimestamp == nil:
		return true
	}
	return in.IsNamespaceEnding || hasOurFinalizer(in.Claim) || in.Stake.InCustody() || translate.CustodyOf(in.Claim) != nil
}

// BeforeLeaving implements kind.Gathered. What has been asked for is done first.
func (in hostClaim) BeforeLeaving(view.View, bool) plan.Plan {
	if in.Record == nil || translate.CustodyOf(in.Claim) == nil && !in.Stake.InCustody() {
		return plan.Plan{}
	}
	if in.Order != nil || in.Stake.RetainIsNoted() || in.Stake.DeleteIsNoted() {
		if p := in.serve(); p.HasWrites() || in.Order != nil && in.Claim.DeletionTimestamp == nil {
			p.Recheck = true
			return p
		}
	}
	return in.endCustody()
}

func (in hostClaim) endCustody() plan.Plan {
	if in.Stake.State != disk.Bound {
		return keeper.Mark(plan.Plan{}, in.Claim, nil)
	}
	return in.Stake.keeper().EndCustody(in.Stake.Disk, disk.Decide(in.Stake.facts()))
}

// hostVolume is a volume of some tenant's that has outlived its claim, or else is empty.
type hostVolume struct {
	kind.HostOnly
	Volume *volumePair
	// Asker is the host claim that undeletes the disk, for the tenant's claim Claimant.
	Asker    *corev1.PersistentVolumeClaim
	Claimant translate.Identity
}

func gatherHostVolume(v view.View, name string) (in hostVolume) {
	host := v.Volume(view.Host, name)
	if host == nil {
		return in
	}
	v, record := v.OfOwner(host)
	if record == nil || record.FromVCluster {
		return in
	}
	volume := gatherFromHost(v, name)
	if !volume.Ours || volume.HostClaim != nil {
		return in
	}
	if in.Volume = &volume; volume.State == disk.Reclaiming && volume.InCustody() {
		volume.gatherHostSharers(v)
	} else if volume.keeper().NeedsDecision(volume.Disk) {
		volume.gatherEvidence(v)
	}
	if volume.IsUndeletable() && volume.Released() {
		namespace := host.Spec.ClaimRef.Namespace
		for _, claim := range view.SearchIn[*corev1.PersistentVolumeClaim](v, view.Host, view.Claim, namespace, undeletesTerm(namespace, volume.Record.Deleted.UID)) {
			if record := v.Names.RecordOf(claim); keeper.MayGiveBack(volume.Disk, claim, record) {
				in.Asker, in.Claimant = claim, record.Identity
			}
		}
	}
	return in
}

// Decide implements kind.Gathered. Any disk that is not kept for a time is its syncer's, or the administrator's.
func (in hostVolume) Decide() plan.Plan {
	switch volume := in.Volume; {
	case volume == nil:
	case in.Asker != nil:
		return volume.keeper().GiveTo(volume.Disk, in.Asker, in.Claimant)
	case volume.InCustody():
		return volume.keep()
	case volume.IsUndeletable() && volume.Released(), volume.Hold == disk.ForOthers:
		return volume.keeper().Inherit(volume.Disk)
	}
	return plan.Plan{}
}

// BeforeLeaving implements kind.Gathered.
func (in hostVolume) BeforeLeaving(view.View, bool) plan.Plan {
	if in.Volume == nil || !in.Volume.InCustody() || in.Volume.State == disk.Reclaiming {
		return plan.Plan{}
	}
	if p := in.Decide(); p.HasWrites() {
		p.Recheck = true
		return p
	}
	return in.Volume.keeper().EndCustody(in.Volume.Disk, disk.Decision{})
}
