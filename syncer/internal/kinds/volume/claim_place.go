package volume

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds/class"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// firstMinorToSetClassLater is the first Kubernetes release that lets a claim with no class be given one.
const firstMinorToSetClassLater = 26

// place makes the host claim, once it is known where that may find a disk.
func (in claimPair) place() plan.Plan {
	if verdict := in.attributesObstacle(); !verdict.OK() {
		return plan.Say(verdict)
	}
	claim := in.withFinalizer()
	in.setClass(claim, in.Class.Name)
	if in.Named != nil && in.Named.isAskedBackBy(in.Claim) {
		return in.undelete(claim)
	}
	if verdict := plan.Refusal(in.Names.CheckOrders(in.Claim, in.orderRules())); !verdict.OK() {
		return plan.Say(verdict)
	}
	if wanted := cmp.Or(in.Named, in.Match.Volume); wanted != nil {
		at, p := in.placeOn(wanted, claim)
		if !p.Verdict.OK() {
			return p
		}
		return in.create(p, claim, at)
	}
	at, verdict := in.placeByClass()
	if !verdict.OK() {
		p := plan.Say(verdict)
		p.Recheck = !in.Access[view.Class].Read && !storagevolume.PersistentVolumeClaimHasClass(in.Claim)
		return p
	}
	if in.Excess != nil && *at.Class != "" {
		return in.awaitRoom()
	}
	p := plan.Plan{}.Change(view.Tenant, in.Claim, claim, "add the finalizer")
	if found := in.Match.Scheduled; found != nil && !found.isFree() {
		// A scheduler that saw the claim first would have a new disk provisioned.
		return p.Saying(found.notReady())
	}
	return in.create(p, claim, at)
}

func (in claimPair) create(p plan.Plan, claim *corev1.PersistentVolumeClaim, at translate.Placement) plan.Plan {
	// A write to the claim proves that it is current. Without one, a cache might hide that it has had a disk already.
	// That takes an earlier decision of ours, or of a syncer that had stopped before the cache was listed.
	p.Confirm = plan.HasFinalizer(in.Claim) && !in.IsFirstLook
	at.AttributesClass, at.Orders, at.Undeletes = in.HostAttributes, in.orderRules(), translate.Undeletes(claim)
	if in.VirtualNode.Exists() {
		claim = claim.DeepCopy()
		translate.SetSelectedNode(claim, "")
	}
	return p.Create(view.Host, in.Names.HostClaim(claim, at), "create the host PVC")
}

// orderRules go by the class that the host claim has, or is to get.
func (in claimPair) orderRules() translate.OrderRules {
	rules := translate.OrderRules{Allowed: in.Settings.Policy.AllowedAnnotations, Class: in.ClassOnHost, ClassUnreadable: !in.Access[view.Class].Read}
	if in.Host == nil && in.Heir == nil {
		target, _ := in.Class.Target(in.Claim)
		rules.Class = target.Class
	}
	return rules
}

// WantsFinalizerAtOnce reports whether a claim that is being created is sure to be sent to an offered class, so that
// admission may give it our finalizer. Among several syncers, the write that adds it also settles whose the claim is.
func WantsFinalizerAtOnce(v view.View, claim *corev1.PersistentVolumeClaim) bool {
	in := claimPair{Env: v.Env, Key: client.ObjectKeyFromObject(claim), Claim: claim}
	if !v.SyncsClaims() || !v.Selects(claim) || v.Names.Signs() || in.isLoan() || claim.Spec.VolumeName != "" || translate.DataSource(&claim.Spec) != nil {
		return false
	}
	return class.GatherTarget(v, storagevolume.GetPersistentVolumeClaimClass(claim)).IsOffered()
}

// withFinalizer returns a copy of the claim with our finalizer.
func (in claimPair) withFinalizer() *corev1.PersistentVolumeClaim {
	claim := in.Claim.DeepCopy()
	in.Names.AddFinalizers(claim)
	return claim
}

// setClass writes a default into a claim that names no class. The tenant allows a resize only for a claim with one.
func (in claimPair) setClass(claim *corev1.PersistentVolumeClaim, name string) {
	if name != "" && !storagevolume.PersistentVolumeClaimHasClass(claim) && in.TenantMinor >= firstMinorToSetClassLater {
		claim.Spec.StorageClassName = &name
	}
}

// placeOn sends a claim to one volume. It returns the writes that come before the host claim names the volume,
// among them the one that turns in.Claim into claim; or, as the plan's verdict, why the claim may not have it.
func (in claimPair) placeOn(wanted *volumePair, claim *corev1.PersistentVolumeClaim) (translate.Placement, plan.Plan) {
	if verdict := in.obstacleTo(wanted); !verdict.OK() {
		p := plan.Say(verdict)
		p.Confirm = wanted == in.Named && isNewWarning(in.Claim, verdict) // Our view of the volume can be older than the claim that names it.
		return translate.Placement{}, p
	}
	var p plan.Plan
	if wanted.Tenant != nil {
		p = wanted.giveTo(in.Claim)
		// A volumeName is final. Where a provisioner may still be first, the claim gets it once the host has bound.
		if in.Host == nil || !in.hostProvisions() {
			nameVolume(claim, wanted.Name)
		}
	}
	p = p.Change(view.Tenant, in.Claim, claim, "add the finalizer")
	if wanted.Host == nil {
		return translate.OnlyReserved(), p
	}
	p.Writes = append(p.Writes, wanted.reserveFor(in.Claim).Writes...)
	return wanted.placement(), p
}

func nameVolume(claim *corev1.PersistentVolumeClaim, name string) {
	if claim.Spec.VolumeName == "" {
		claim.Spec.VolumeName = name
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, storagevolume.AnnBoundByController, "yes")
	}
}

// obstacleTo is the fence for volumes. A claim may have one that is ours, one that the host reserved for it,
// or one that is free and of an offered class.
func (in claimPair) obstacleTo(wanted *volumePair) plan.Verdict {
	var obstacle plan.Verdict
	misfit := ""
	switch target, _ := in.Class.Target(in.Claim); {
	case !wanted.Made && wanted.isReservedFor(in.Claim):
		misfit = misfitOf(wanted.Host, in.Claim, "", true)
	case wanted.Tenant != nil:
		if obstacle = wanted.obstacle(in.Claim); obstacle.State == plan.Stuck {
			return in.unlessBoundHere(wanted, obstacle)
		}
		ref := wanted.Tenant.Spec.ClaimRef
		if ref != nil && !storagevolume.IsVolumeBoundToClaim(wanted.Tenant, in.Claim) {
			return plan.Stuck.Because(plan.VolumeUnavailable, "PV %q is %s, and its claimRef names %s.", wanted.Name, wanted.Tenant.Status.Phase, translate.Referent(ref).Key()).
				Mend("Use another PV, or clear its claimRef once that PVC has gone.")
		}
		if !wanted.isBoundTo(in.Claim) {
			misfit = misfitOf(wanted.Tenant, in.Claim, in.Class.Name, ref != nil)
		}
	case !in.Access[view.Volume].Read:
		// The host decides: the claim is sent in a form that binds only what is reserved for it.
	case wanted.Ours:
		obstacle, misfit = wanted.obstacle(in.Claim), misfitOf(wanted.Host, in.Claim, "", true)
	case wanted.isFree() && target.HostName != "" && target.HostName == storagevolume.GetPersistentVolumeClass(wanted.Host):
		misfit = cmp.Or(misfitOf(wanted.Host, in.Claim, target.HostName, true), attributesMisfit(wanted.Host, cmp.Or(in.HostAttributes, attributesOf(in.Claim))))
	default:
		return in.noSuchVolume(plan.Stuck)
	}
	if misfit != "" {
		return plan.Stuck.Because(plan.NoVolumeFits, "PV %q does not fit the PVC: %s.", wanted.Name, misfit).Mend("Recreate the PVC so that it fits.")
	}
	return obstacle
}

// unlessBoundHere adds to an obstacle that the claim may have data already, on storage that the host does not have.
func (in claimPair) unlessBoundHere(wanted *volumePair, obstacle plan.Verdict) plan.Verdict {
	if !wanted.Made || wanted.Host != nil || in.Host != nil || !wanted.isBoundTo(in.Claim) || in.Claim.Status.Phase != corev1.ClaimBound {
		return obstacle
	}
	obstacle.Reason = plan.BoundInTenant
	obstacle.Message = "The PVC is Bound to the virtual cluster's own storage and is left as it is: data never follows a PVC to the host. " + obstacle.Message
	return obstacle
}

// noSuchVolume gives a neighbour's volume the same answer as one that does not exist.
func (in claimPair) noSuchVolume(state plan.State) plan.Verdict {
	if translate.Undeletes(in.Claim) != "" {
		return state.Because(plan.VolumeUnavailable, "PV %q is no longer kept for an undelete, or the syncer may not read it.", in.Claim.Spec.VolumeName).
			Mend("Delete this PVC. `volbridge status` lists the disks that are kept.")
	}
	return state.Because(plan.VolumeUnavailable, "PV %q does not exist, or is not one that the PVC may have.", in.Claim.Spec.VolumeName).
		Mend("%s", in.howToGetAVolume())
}

func (in claimPair) howToGetAVolume() string {
	own := "Create the PV in the virtual cluster"
	if !in.SyncsVolumes() {
		own += ", with sync.toHost.persistentVolumes on"
	}
	return own + "; or have the host's administrator reserve one with a claimRef to " + in.Names.HostKey(in.Key).String() + "."
}

// placeByClass sends a claim to a host class.
func (in claimPair) placeByClass() (translate.Placement, plan.Verdict) {
	source := translate.DataSource(&in.Claim.Spec)
	target, verdict := in.Class.Target(in.Claim)
	switch {
	case in.DefaultError != nil:
		verdict = plan.Failure(view.Host, "create the PVC", in.DefaultError)
		verdict.Message = in.InTenantNames(verdict.Message)
		return translate.Placement{}, verdict
	case in.Class.Name == "" && !storagevolume.PersistentVolumeClaimHasClass(in.Claim):
		return translate.Placement{}, cmp.Or(in.Match.Blocked, plan.Stuck.Because(plan.NoDefaultClass, "The PVC names no StorageClass, and the virtual cluster is offered no default.").
			Mend("Set spec.storageClassName, or choose a default with sync.fromHost.storageClasses.default."))
	case in.Class.Name == "" && !in.Access[view.Volume].Read && in.Match.Blocked.OK() && source == nil:
		return translate.OnlyReserved(), plan.Verdict{}
	case in.Match.Scheduled != nil && !verdict.OK():
		return translate.Placement{}, verdict
	case in.Class.Name == "", in.Class.StaticOnly() && in.Match.Scheduled == nil, !verdict.OK() && (in.Match.PassedOver || !in.Match.Blocked.OK()):
		return translate.Placement{}, in.noVolumeFits(plan.Stuck)
	case !verdict.OK():
		return translate.Placement{}, verdict
	case isPopulated(source):
		return in.placeForPopulator(target)
	}
	at := translate.Placement{Class: &target.HostName, Selector: in.Claim.Spec.Selector, Annotations: target.Annotations, Retain: target.Retains}
	if source != nil {
		if isSnapshot(source) {
			at.RestoreOf = in.Source.Snapshot
		} else {
			at.CloneOf = source.Name
		}
		return at, in.sourceObstacle(source)
	}
	return at, plan.Verdict{}
}

// noVolumeFits names no volume: each new one would have every waiting claim told again.
func (in claimPair) noVolumeFits(state plan.State) plan.Verdict {
	return cmp.Or(in.Match.Blocked, state.Because(plan.NoVolumeFits, "No free PV fits the PVC, and its StorageClass provisions none.").
		Mend("%s `volbridge explain %s` says why each PV is passed over.", in.howToGetAVolume(), kind.Arguments(short, in.Key)))
}
