package kind

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/translate"
)

// FinalizerDetails says who holds each half of a pair that is being deleted. Either may be nil.
func FinalizerDetails(tenant, host client.Object) (details []string) {
	add := func(opening string, obj client.Object) {
		if obj != nil && obj.GetDeletionTimestamp() != nil {
			for _, name := range obj.GetFinalizers() {
				details = append(details, fmt.Sprintf("%s %s %s.", opening, name, finalizerOwner(name)))
			}
		}
	}
	add("Finalizer", tenant)
	add("On the host, finalizer", host)
	return details
}

func finalizerOwner(name string) string {
	if translate.IsSyncFinalizer(name) {
		return "is volbridge's, and goes last, once the deletion has reached the host"
	}
	switch name {
	case translate.RetainFinalizer:
		return "is volbridge's, and goes once the PVC's PV says Retain"
	case translate.ClaimProtection:
		return "is the controller manager's, and goes once no scheduled pod names the PVC"
	case "kubernetes.io/pv-protection":
		return "is the controller manager's, and goes once the PV is not Bound"
	case storagevolume.PVDeletionInTreeProtectionFinalizer:
		return "is the controller manager's, and goes once the disk is deleted"
	case storagevolume.PVDeletionProtectionFinalizer:
		return "is the provisioner's, and goes once the disk is deleted"
	case "provisioner.storage.kubernetes.io/cloning-protection":
		return "is the provisioner's, and goes once the PVC's clones are made"
	case "snapshot.storage.kubernetes.io/pvc-as-source-protection":
		return "is the snapshot controller's, and goes once the PVC's snapshots are taken"
	case "snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection":
		return "is the snapshot controller's, and goes once no PVC is being restored from the snapshot"
	case "snapshot.storage.kubernetes.io/volumesnapshot-bound-protection":
		return "is the snapshot controller's, and goes once the snapshot's content is deleted"
	case metav1.FinalizerDeleteDependents, metav1.FinalizerOrphanDependents:
		return "is the garbage collector's, and goes once it has dealt with the objects that this one owns"
	}
	domain, rest, qualified := strings.Cut(name, "/")
	switch {
	case domain == "external-attacher":
		return "is the attacher's of driver " + rest + ", and goes once the PV is detached"
	case qualified:
		return "belongs to the controller of " + domain + ", which must be running to remove it"
	}
	return "belongs to a controller that is not known here, which must be running to remove it"
}
