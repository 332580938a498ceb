package volume

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/syncer/internal/plan"
)

// binderPatience bounds the wait for a binder, whose annotation may only have come with the claim's manifest.
const binderPatience = 10 * time.Second

// leaveToBinder waits for a binder in the tenant to bind a claim that it has asked a volume for. If we did, a binder
// that has yet to hear of the new volume would call the claim Lost.
func (in claimPair) leaveToBinder() (p plan.Plan, waits bool) {
	created := in.Volume.Tenant.CreationTimestamp.Time
	// The tenant's clock may be ahead of ours.
	isNew := in.Volume.Now.Sub(created).Abs() < binderPatience
	if !isNew || in.Claim.Spec.VolumeName != "" || !metav1.HasAnnotation(in.Claim.ObjectMeta, storagevolume.AnnStorageProvisioner) {
		return plan.Plan{}, false
	}
	p.Due = created.Add(binderPatience)
	return p.Saying(plan.Working.Because(plan.Syncing, "The PVC is Bound on the host, and waits for the virtual cluster's volume binder to bind it to PV %q.", in.Volume.Name).
		Mend("If there is no binder, the syncer binds it within %s.", binderPatience)), true
}
