package inspect

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/claim"
	"github.com/volbridge/volbridge/syncer/internal/convert"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/world"
	"github.com/volbridge/volbridge/translate"
)

// fate is what a deletion does to the data. These words complete "When the claim goes,".
type fate string

const (
	noData    fate = "nothing on the host goes with it: it has no disk there."
	destroyed fate = "the host deletes the disk and its data. To keep them, set its volume's reclaim policy to Retain first."
	retained  fate = "the disk and its data are kept."
	orphaned  fate = "its host claim and the data stay, as an orphan."
	unknown   fate = "the host's reclaim policy decides, and that cannot be seen from here. Expect the data to be deleted."
)

func fateUnder(policy corev1.PersistentVolumeReclaimPolicy) fate {
	switch policy {
	case "":
		return unknown
	case corev1.PersistentVolumeReclaimRetain:
		return retained
	}
	return destroyed
}

// fateOf asks the syncer's own decision what it will do once nothing else holds a claim that is being deleted.
func fateOf(in claim.Input, policy corev1.PersistentVolumeReclaimPolicy) fate {
	switch {
	case in.Record == nil || in.Disk == nil:
		return noData
	case in.Disk.HostName != in.Host.Spec.VolumeName:
		return orphaned
	}
	in.Claim, in.Pods = in.Claim.DeepCopy(), nil
	in.Claim.Finalizers = []string{translate.Finalizer}
	p := claim.Decide(in)
	onHost := slices.IndexFunc(p.Writes, func(w plan.Write) bool { return w.Side == world.Host })
	switch {
	case onHost < 0 && p.Busy():
		return orphaned
	case onHost < 0 || p.Writes[onHost].Verb == plan.Delete:
		return fateUnder(policy)
	case in.Disk.HeldBy(in.Claim):
		// A request of the tenant's goes to the host first.
		return fateUnder(in.Disk.Tenant.Spec.PersistentVolumeReclaimPolicy)
	}
	return retained
}

// deletionDetails says who holds an object that is being deleted, and what then happens to the data.
func (s standing) deletionDetails() []string {
	var details []string
	if s.terminating() {
		details = finalizerDetails("", s.subject)
	}
	if host := s.hostObject(); host != nil && host.GetDeletionTimestamp() != nil {
		details = append(details, finalizerDetails("On the host, ", host)...)
	}
	switch {
	case !s.terminating(), s.lent:
	case s.Kind == world.Claim, s.Kind == world.Snapshot:
		details = append(details, s.fateInWords())
	case s.Kind == world.Volume && s.claim != nil:
		details = append(details, "When its claim goes, "+string(fateUnder(s.policy)))
	case s.Kind == world.Volume && convert.IsCopy(s.volume):
		details = append(details, "This volume only shows the host's, so deleting it deletes no data.")
	case s.Kind == world.Volume && s.policy == corev1.PersistentVolumeReclaimRetain:
		details = append(details, "When the volume goes, the data stays where it is.")
	case s.Kind == world.Volume && s.policy != "":
		details = append(details, "The reclaim policy is Delete, so the host deletes the data of a volume that has had a claim.")
	}
	return details
}

func (s standing) fateInWords() string {
	return fmt.Sprintf("When the %s goes, %s", s.Kind, s.fate)
}

// hostObject returns the host's half of the pair, or nil.
func (s standing) hostObject() client.Object {
	switch {
	case s.Kind == world.Claim && s.hostClaim != nil && !s.foreign:
		return s.hostClaim
	case s.Kind == world.Volume && s.hostVolume != nil:
		return s.hostVolume
	case s.Kind == world.Class && s.hostClass != nil:
		return s.hostClass
	case s.Kind == world.Snapshot && s.hostSnapshot != nil:
		return s.hostSnapshot
	}
	return nil
}

func finalizerDetails(where string, obj client.Object) []string {
	word := "Finalizer"
	if where != "" {
		word = where + "finalizer"
	}
	var details []string
	for _, name := range obj.GetFinalizers() {
		details = append(details, fmt.Sprintf("%s %s %s.", word, name, finalizerOwner(name)))
	}
	return details
}

func finalizerOwner(name string) string {
	switch name {
	case translate.Finalizer:
		return "is volbridge's, and goes last, once the deletion has reached the host"
	case "kubernetes.io/pvc-protection":
		return "is the controller manager's, and goes once no scheduled pod names the claim"
	case "kubernetes.io/pv-protection":
		return "is the controller manager's, and goes once the volume is not Bound"
	case storagevolume.PVDeletionInTreeProtectionFinalizer:
		return "is the controller manager's, and goes once the disk is deleted"
	case storagevolume.PVDeletionProtectionFinalizer:
		return "is the provisioner's, and goes once the disk is deleted"
	case "provisioner.storage.kubernetes.io/cloning-protection":
		return "is the provisioner's, and goes once the claim's clones are made"
	case "snapshot.storage.kubernetes.io/pvc-as-source-protection":
		return "is the snapshot controller's, and goes once the claim's snapshots are taken"
	case "snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection":
		return "is the snapshot controller's, and goes once no claim is being restored from the snapshot"
	case "snapshot.storage.kubernetes.io/volumesnapshot-bound-protection":
		return "is the snapshot controller's, and goes once the snapshot's content is deleted"
	case metav1.FinalizerDeleteDependents, metav1.FinalizerOrphanDependents:
		return "is the garbage collector's, and goes once it has dealt with the objects that this one owns"
	}
	domain, rest, qualified := strings.Cut(name, "/")
	switch {
	case domain == "external-attacher":
		return "is the attacher's of driver " + rest + ", and goes once the volume is detached"
	case qualified:
		return "belongs to the controller of " + domain + ", which must be running to remove it"
	}
	return "belongs to a controller that is not known here, which must be running to remove it"
}
