package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/report"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// firstWrite is the one that begins a disk's transfer.
func (t *Transfer) firstWrite(s *sight, d *Disk) plan.Plan {
	if t.IsCopy {
		return t.cut(d)
	}
	return t.give(s, d)
}

// hostClaimFor returns the target's host claim: an orphan, or the pair of a claim that is there already.
func (t *Transfer) hostClaimFor(d *Disk) *corev1.PersistentVolumeClaim {
	at := d.placement
	if !t.IsCopy {
		at.Volume, at.Undeletes = d.Volume.Name, d.Claim.UID
		return t.Target.Names.HostClaim(d.Claim, at)
	}
	host := t.Target.Names.HostClaim(d.Claim, at)
	host.Spec.DataSource = &corev1.TypedLocalObjectReference{APIGroup: new(snapshotv1.GroupName), Kind: "VolumeSnapshot", Name: t.snapshotName(d)}
	// A snapshot may be as large as the disk, and a restore must be no smaller.
	host.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: *d.Volume.Spec.Capacity.Storage()}
	translate.SetSelectedNode(host, d.node)
	return host
}

// createHostClaim first has a claim that is there already ask for its disk, so that its PV is not taken for one that was removed by force.
func (t *Transfer) createHostClaim(s *sight, d *Disk) step {
	var p plan.Plan
	if present := the(s.targetClaims, translate.IdentityOf(d.Claim)); present != nil && !t.IsCopy {
		asking := present.DeepCopy()
		translate.AskBack(asking, present.UID)
		p = p.Change(view.Tenant, present, asking, "ask for the PVC's disk")
	}
	return doing(p.Create(view.Host, t.hostClaimFor(d), "create the host PVC"))
}

// arrive takes the steps from a host claim that is Bound to a claim that is.
func (t *Transfer) arrive(s *sight, d *Disk, host *corev1.PersistentVolumeClaim) step {
	claim, record := s.targetClaims[d.To()], t.Target.Names.RecordOf(host)
	switch {
	case record == nil || record.Key() != d.To():
		return step{failure: fmt.Errorf("host PVC %s, which is not the target's, has taken its name", t.hostKeyOf(d))}
	case claim == nil:
		return step{recovers: true}
	case claim.DeletionTimestamp != nil:
		return step{failure: errors.New("it is being deleted in the target")}
	case d.isInPlace() && s.hostVolumeOf(claim) != host.Spec.VolumeName:
		return step{recovers: true}
	}
	verdict := report.Published(claim, nil, time.Now())
	if claim.UID == record.UID && claim.Status.Phase == corev1.ClaimBound && translate.Undeletes(claim) == "" && verdict.Reason != plan.Lost && verdict.Reason != plan.NamesChanged {
		return step{}
	}
	return awaiting("%s", cmp.Or(verdict.Text(), "the target's syncer has not answered"))
}

// hostVolumeOf returns the host volume behind the one that a claim of the target's names.
func (s *sight) hostVolumeOf(claim *corev1.PersistentVolumeClaim) string {
	if shown := s.targetVolumes.named(claim.Spec.VolumeName); shown != nil {
		return translate.HostNameOf(shown)
	}
	return claim.Spec.VolumeName
}
