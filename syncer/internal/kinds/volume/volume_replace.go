package volume

import (
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// A volume's source and node affinity cannot be changed. So a fake of vCluster's, whose claim backup tools skip, and a copy
// that names the wrong nodes are deleted, and createCopy then makes a true copy under the same name. Nothing is written to the host.

const (
	// replacingAnnotation is on a claim from before its volume goes until the copy is there.
	replacingAnnotation = "volbridge.io/replacing"
	volumeProtection    = "kubernetes.io/pv-protection"
	// fakeTerm finds the tenant's fake volumes, and the claims whose volume is being replaced.
	fakeTerm = "fake"
	// firstMinorWithPolicies is the first Kubernetes release that serves ValidatingAdmissionPolicies.
	firstMinorWithPolicies = 30
)

// replacing says that we, and not the tenant, removed a claim's volume. It keeps what users had put on that.
type replacing struct {
	Claim types.UID `json:"claim"`
	translate.Metadata
}

func replacingOn(claim *corev1.PersistentVolumeClaim) *replacing {
	var note replacing
	if text, found := claim.Annotations[replacingAnnotation]; !found || json.Unmarshal([]byte(text), &note) != nil || note.Claim != claim.UID {
		return nil
	}
	return &note
}

func (r *replacing) restore(volume *corev1.PersistentVolume) {
	volume.Labels, volume.Annotations = labels.Merge(r.Labels, volume.Labels), labels.Merge(r.Annotations, volume.Annotations)
	delete(volume.Labels, translate.FakeVolumeLabel)
	delete(volume.Annotations, "kubernetes.io/createdby")
}

func isFake(volume *corev1.PersistentVolume) bool {
	return volume != nil && volume.Spec.FlexVolume != nil && translate.IsCopy(volume) && !translate.HasOpaqueHandle(volume) && volume.Labels[translate.FakeVolumeLabel] != ""
}

// NeedsGuard reports whether a volume is ready to be replaced, or is being replaced.
func NeedsGuard(v view.View) bool {
	isReady := func(name string) bool {
		in := gatherVolume(v, name)
		return in.needsReplacing() && in.replacementObstacle().OK()
	}
	// In this order: a claim is annotated before its volume goes.
	return slices.ContainsFunc(find(v, view.Tenant, fakeTerm), func(fake *corev1.PersistentVolume) bool { return isReady(fake.Name) }) ||
		slices.ContainsFunc(view.Find[*corev1.PersistentVolumeClaim](v, view.Tenant, view.Claim, fakeTerm), func(claim *corev1.PersistentVolumeClaim) bool {
			return claim.Status.Phase == corev1.ClaimBound && (isReady(claim.Spec.VolumeName) || v.Volume(view.Tenant, claim.Spec.VolumeName) == nil)
		})
}

// needsReplacing reports whether the tenant's volume is a fake or misplaced, and serves a claim which is Bound on both sides.
func (in volumePair) needsReplacing() bool {
	isOutdated := isFake(in.Tenant) && !in.Lent || in.isMisplaced()
	return isOutdated && in.SyncsClaims() && in.boundOnHost() && in.isBoundTo(in.Claim) &&
		in.Claim.Spec.VolumeName == in.Name && in.Claim.DeletionTimestamp == nil
}

func (in volumePair) outdatedVerdict(state plan.State, reason plan.Reason, more string) plan.Verdict {
	if !isFake(in.Tenant) {
		return state.Because(reason, "The node affinity of PV %q no longer says where the host's disk can be reached, and cannot be changed. %s", in.Name, more)
	}
	return state.Because(reason, "PV %q is a fake that vCluster made. It has no CSI source, so backup tools such as Velero skip this PVC. %s", in.Name, more)
}

// replacementObstacle says why a volume cannot be replaced.
func (in volumePair) replacementObstacle() plan.Verdict {
	others := slices.DeleteFunc(slices.Clone(in.Tenant.Finalizers), func(name string) bool { return name == volumeProtection })
	switch {
	case in.Name != in.HostName:
		return in.outdatedVerdict(plan.Stuck, plan.NotSupported, "It is not replaced, because it has another name than the host's PV.").
			Mend("If pods cannot be scheduled, clone the PVC, and use the clone.")
	case !isFake(in.Tenant) && in.TenantMinor < firstMinorWithPolicies:
		return in.outdatedVerdict(plan.Stuck, plan.NotSupported, "It cannot be replaced unnoticed before Kubernetes 1.30.").
			Mend("Delete the PV and remove its finalizers. It is shown anew, with the policy Retain.")
	case in.TenantMinor < firstMinorWithPolicies:
		return in.outdatedVerdict(plan.Stuck, plan.NotSupported, "It cannot be replaced safely before Kubernetes 1.30.").
			Mend("Upgrade the virtual cluster's Kubernetes. Until then, back the PVC up on the host.")
	case len(others) > 0:
		return in.outdatedVerdict(plan.Stuck, plan.InUse, "It is not replaced while it has these finalizers: "+strings.Join(others, ", ")+".").
			Mend("Have the controllers that own them let go of the PV, or remove them.")
	case in.unreadable() != "":
		return in.outdatedVerdict(plan.Stuck, plan.RightMissing, "It is not replaced while the host does not let the syncer read "+in.unreadable()+".").
			Mend("Grant it get, list and watch on them again.")
	}
	return plan.Verdict{}
}

// whileOutdated returns what to tell a claim for as long as its volume needs replacing. It has no writes.
func (in volumePair) whileOutdated() plan.Plan {
	if !in.needsReplacing() {
		return plan.Plan{}
	}
	if obstacle := in.replacementObstacle(); !obstacle.OK() {
		return plan.Say(obstacle)
	}
	p := plan.Plan{Recheck: true}
	if failure := in.Guard.State().Failure; failure != nil {
		return p.Saying(in.outdatedVerdict(plan.Stuck, plan.TenantRefused, "It is not replaced without the admission policy that keeps the PVC Bound meanwhile: "+failure.Error()+".").
			Mend("Let the syncer manage ValidatingAdmissionPolicies and their bindings in the virtual cluster."))
	}
	return p.Saying(in.outdatedVerdict(plan.Working, plan.Syncing, "It is about to be replaced.").Mend("If this lasts, see the events of the PV, and the syncer's log."))
}

// replace removes a volume that agrees with the host. Its preconditions see to it that no request goes with it.
func (in volumePair) replace() plan.Plan {
	settled := translate.WasBound(in.Claim, in.Tenant) && in.Tenant.Spec.PersistentVolumeReclaimPolicy == in.Policy()
	note, _ := json.Marshal(replacing{in.Claim.UID, translate.Metadata{Labels: in.Tenant.Labels, Annotations: in.Tenant.Annotations}}) // It is plain data.
	noted := in.Claim.DeepCopy()
	metav1.SetMetaDataAnnotation(&noted.ObjectMeta, replacingAnnotation, string(note))
	p := plan.Confirmed().Change(view.Tenant, in.Claim, noted, "note that its PV is being replaced")
	const why = "make room for a true copy of the host's PV"
	switch inForce := in.Guard.State().InForce; {
	case settled && !inForce && !isFake(in.Tenant) && p.HasWrites():
		return p // No index finds a misplaced copy, so the note is what asks for the guard.
	case !settled || !inForce:
		return plan.Plan{Recheck: true}
	case in.Tenant.DeletionTimestamp == nil && len(in.Tenant.Finalizers) > 0:
		return plan.Confirmed().Delete(view.Tenant, in.Tenant, why)
	case in.Tenant.DeletionTimestamp == nil:
		return p.Delete(view.Tenant, in.Tenant, why)
	}
	// Kubernetes protects a volume for as long as it says Bound.
	unprotected := in.Tenant.DeepCopy()
	unprotected.Finalizers = nil
	return p.Change(view.Tenant, in.Tenant, unprotected, why)
}

// endReplacement takes the note off a claim whose volume no longer needs replacing.
func (in volumePair) endReplacement(claim *corev1.PersistentVolumeClaim) {
	if in.Tenant != nil && !isFake(in.Tenant) && !in.isMisplaced() {
		delete(claim.Annotations, replacingAnnotation)
	}
}
