package volume

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// adopt gives an orphan to a new claim of its name. Manifests that are applied again, a restored backup,
// recover and a takeover from vCluster all end here.
func (in claimPair) adopt() plan.Plan {
	host := translate.IdentityOf(in.Host).Key()
	if in.Host.DeletionTimestamp != nil {
		return plan.Say(plan.Working.Because(plan.HostTerminating, "Host PVC %s, from an earlier PVC of this name, is still being deleted.", host).
			Mend("It waits for its finalizers %v, and so for the pods that use it.", in.Host.Finalizers))
	}
	if p := in.secure(); p.HasWrites() {
		return p
	}
	if in.Record.Outlived {
		if p, isPossible := in.makeRoom(); isPossible {
			return p
		}
		return plan.Say(plan.Stuck.Because(plan.KeptOnHost, "Host PVC %s still holds the retained disk of an earlier PVC of this name, and pods that name this PVC will use it.", host).
			Mend("Delete this PVC and run `volbridge recover` to have that disk back, or use another name. "+
				"For a new disk, have the host's administrator run `volbridge prune %s`, install the host controller, or let the syncer patch persistentvolumes.", kind.Arguments(short, in.Key)))
	}
	if in.diskIsUnnamed() {
		return plan.Say(unnamedDiskVerdict())
	}
	if difference := in.difference(); difference != "" {
		reason := plan.OrphanDiffers
		if in.crossed() {
			reason = plan.Crossed
		}
		return plan.Say(plan.Stuck.Because(reason, "Host PVC %s is an orphan from an earlier PVC of this name, and does not fit this one: %s.", host, difference).
			Mend("Delete this PVC, which leaves the orphan alone. Then run `volbridge recover`, or `volbridge prune %s` for a new disk.", kind.Arguments(short, in.Key)))
	}

	p := plan.Confirmed()
	claim := in.withFinalizer()
	if in.Volume != nil {
		// Naming the volume first keeps a binder in the tenant from pairing the claim with another.
		claim.Spec.VolumeName = in.Volume.Name
		if obstacle := in.Volume.rejoinObstacle(in.Claim); !obstacle.OK() {
			return p.Change(view.Tenant, in.Claim, claim, "name the PV that holds its data").Saying(obstacle)
		}
	}
	adopted, record := in.Host.DeepCopy(), *in.Record
	_ = in.Names.FollowClaim(adopted, &record, in.Claim, in.orderRules()) // It is told of a refusal once it has its data.
	record.Ephemeral, record.SelectedNode = translate.IsEphemeral(in.Claim), ""
	translate.SetOrder(adopted, nil)
	in.Names.Store(adopted, record)
	return p.Change(view.Tenant, in.Claim, claim, "add the finalizer").
		Change(view.Host, in.Host, adopted, "adopt the orphan").
		Noting(plan.Adoption(in.expectsOrphansData(), "PVC", host))
}

func (in claimPair) expectsOrphansData() bool {
	namesItsVolume := in.Claim.Spec.VolumeName != "" && !metav1.HasAnnotation(in.Claim.ObjectMeta, storagevolume.AnnBoundByController)
	return in.Names.FromLostDatastore(in.Record) || in.wasBound() || namesItsVolume || in.Host.Spec.VolumeName == "" || in.Record.Undeletes != ""
}

// difference returns the first way in which the orphan is not what the claim asks for, or "".
func (in claimPair) difference() string {
	was, spec := in.Record.Claim, &in.Claim.Spec
	size, modes := in.Host.Spec.Resources.Requests.Storage(), in.Host.Spec.AccessModes
	if in.Host.Status.Phase == corev1.ClaimBound {
		modes = in.Host.Status.AccessModes
		// While a resize is under way, the request is the larger.
		if capacity := in.Host.Status.Capacity.Storage(); capacity.Cmp(*size) > 0 {
			size = capacity
		}
	}
	filesystem := corev1.PersistentVolumeFilesystem
	switch {
	case in.wasBound():
		return "" // It is on this very disk, and comes from a backup.
	case in.crossed():
		return fmt.Sprintf("its PV is %q, not %q", in.Volume.Name, spec.VolumeName)
	case in.Volume == nil && spec.VolumeName != was.VolumeName:
		return fmt.Sprintf("it did not ask for PV %q", spec.VolumeName)
	case !in.sameClass():
		return fmt.Sprintf("its StorageClass is %q", in.orphanClass())
	case ptr.Deref(spec.VolumeMode, filesystem) != ptr.Deref(in.Host.Spec.VolumeMode, filesystem):
		return fmt.Sprintf("its volumeMode is %s", ptr.Deref(in.Host.Spec.VolumeMode, filesystem))
	case !in.sameSource():
		return "its data source differs"
	case slices.ContainsFunc(spec.AccessModes, func(mode corev1.PersistentVolumeAccessMode) bool { return !slices.Contains(modes, mode) }):
		return fmt.Sprintf("its access modes are %v", modes)
	case spec.Resources.Requests.Storage().Cmp(*size) > 0:
		return fmt.Sprintf("its size is %s, less than the request of %s", size, spec.Resources.Requests.Storage())
	}
	return ""
}

// orphanClass returns the tenant's name for the class that the host claim was made with.
func (in claimPair) orphanClass() string {
	if name, found := in.Record.Withheld.Annotations[corev1.BetaStorageClassAnnotation]; found {
		return name
	}
	return ptr.Deref(in.Record.Claim.StorageClassName, in.HostClass)
}

func (in claimPair) sameClass() bool {
	name := storagevolume.GetPersistentVolumeClaimClass(in.Claim)
	if !storagevolume.PersistentVolumeClaimHasClass(in.Claim) {
		// With no default to go by, a claim that names no class has nothing to disagree with.
		if name = in.Class.Name; name == "" {
			return true
		}
	}
	return name == in.orphanClass() || name == in.HostClass ||
		in.Names.PrivateName(name) == storagevolume.GetPersistentVolumeClaimClass(in.Host)
}

func (in claimPair) sameSource() bool {
	source, was := translate.DataSource(&in.Claim.Spec), translate.DataSource(in.Record.Claim)
	if onHost := translate.DataSource(&in.Host.Spec); in.Record.Inherited && source != nil && onHost != nil {
		// vCluster kept only the host's name for the source.
		key := in.Key
		key.Name = source.Name
		return source.Kind == onHost.Kind && in.Names.HostKey(key).Name == onHost.Name
	}
	return equality.Semantic.DeepEqual(source, was)
}
