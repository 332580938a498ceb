package transfer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/translate"
)

// Plan finds the disks of a request, and checks all that can be known without a write.
func Plan(ctx context.Context, r Request) (*Transfer, error) {
	t := &Transfer{Request: r, source: r.Source.Writer(), target: r.Target.Writer()}
	s, err := t.look(ctx)
	if err != nil {
		return nil, err
	}
	if err := t.choose(s); err != nil {
		return nil, err
	}
	return t, t.check(ctx, s)
}

// rank orders the disks that one name can stand for, the likeliest first.
type rank uint8

const (
	onItsWay rank = iota
	inUse
	lost
	arrived
)

// choose goes by the host alone, which knows all of a claim, so that the source need not run.
func (t *Transfer) choose(s *sight) error {
	byName, ranks := map[types.NamespacedName][]*Disk{}, map[*Disk]rank{}
	for _, volume := range s.volumes {
		if d, rank := t.candidate(s, volume); d != nil && t.isMeant(d.From.Key(), d.Claim.Labels) {
			byName[d.From.Key()], ranks[d] = append(byName[d.From.Key()], d), rank
		}
	}
	for _, disks := range byName {
		slices.SortFunc(disks, func(a, b *Disk) int { return cmp.Compare(ranks[a], ranks[b]) })
		if len(disks) > 1 && ranks[disks[0]] == lost && ranks[disks[1]] == lost {
			disks[0].Obstacle = "several kept disks have had this name; `volbridge prune` those that you do not want"
		}
		t.Disks = append(t.Disks, disks[0])
	}
	slices.SortFunc(t.Disks, func(a, b *Disk) int { return cmp.Compare(a.From.Key().String(), b.From.Key().String()) })
	for _, key := range t.Named {
		if byName[key] == nil {
			return fmt.Errorf("virtual cluster %s has no PVC %s with a disk of its own on the host; `volbridge status` lists its PVCs", t.Source.Names.Name, key)
		}
	}
	var diskless []string
	for key, claim := range s.sourceClaims {
		if t.isMeant(key, claim.Labels) && byName[key] == nil && !slices.ContainsFunc(t.Disks, func(d *Disk) bool { return t.isWithinOneTenant() && d.To() == key }) {
			diskless = append(diskless, key.String())
		}
	}
	if slices.Sort(diskless); len(diskless) > 0 {
		t.Notes = append(t.Notes, "these PVCs are left out, since they are a pod's ephemeral ones or have no disk of their own on the host: "+kind.Listed(diskless))
	}
	return nil
}

func (t *Transfer) isMeant(claim types.NamespacedName, has labels.Set) bool {
	if len(t.Named) > 0 {
		return slices.Contains(t.Named, claim)
	}
	return cmp.Or(t.Namespace, claim.Namespace) == claim.Namespace && (t.Selector == nil || t.Selector.Matches(has))
}

// candidate returns nil for a volume that is not the source's, and has not come from there.
func (t *Transfer) candidate(s *sight, volume *corev1.PersistentVolume) (*Disk, rank) {
	if d, rank := t.begun(s, volume); d != nil {
		return d, rank
	}
	var undo *translate.Undo
	from, rank := s.diskOf(t.Source.Names, volume), inUse
	d := &Disk{Volume: volume, FromHost: translate.Referent(volume.Spec.ClaimRef), policy: from.Policy()}
	switch {
	case from.State == disk.Bound:
		claim := from.ClaimRecord.TenantClaim(from.HostClaim)
		d.From = from.ClaimRecord.Identity
		undo = &translate.Undo{Metadata: translate.Metadata{Labels: claim.Labels, Annotations: claim.Annotations}, Spec: claim.Spec, Ephemeral: from.ClaimRecord.Ephemeral}
	case from.IsUndeletable() && from.Record.Deleted.Unasked && from.Released():
		note := from.Record.Deleted
		d.From, rank, undo = note.Identity, lost, &translate.Undo{Metadata: note.Metadata, Spec: note.Spec, Ephemeral: note.Ephemeral}
	}
	if undo == nil || undo.Ephemeral && len(t.Named) == 0 {
		return nil, 0
	}
	d.Claim = claimFrom(undo, t.targetOf(d.From))
	return d, rank
}

// begun returns the move that has given a volume of the source's away, if that is unfinished or went where this one goes.
func (t *Transfer) begun(s *sight, volume *corev1.PersistentVolume) (*Disk, rank) {
	owner, record := translate.OwnerOf(volume)
	if t.IsCopy || record == nil || record.Arrival == nil || !t.Source.Names.IsOriginOf(record.Arrival) {
		return nil, 0
	}
	arrival, to := record.Arrival, record.LastClaim.Key()
	d := &Disk{From: arrival.From, FromHost: arrival.FromHost, Volume: volume, Claim: claimFrom(cmp.Or(arrival.Claim, &translate.Undo{}), to), hasBegun: true}
	isSame := t.Target.Names.RecordOf(volume) != nil && to == t.targetOf(d.From)
	switch {
	case arrival.Claim == nil && isSame && volume.Status.Phase == corev1.VolumeBound:
		if claim := s.targetClaims[to]; claim != nil {
			d.Claim.Labels = claim.Labels
		}
		return d, arrived
	case arrival.Claim == nil, volume.Status.Phase == corev1.VolumeReleased && translate.Referent(volume.Spec.ClaimRef).UID != "":
		return nil, 0
	case !isSame:
		d.Obstacle = fmt.Sprintf("its move to PVC %s of %s, in host namespace %s, has begun; run that again first", to, owner.Name, owner.HostNamespace)
	}
	return d, onItsWay
}

func (t *Transfer) targetOf(from translate.Identity) types.NamespacedName {
	return types.NamespacedName{Namespace: cmp.Or(t.ToNamespace, from.Namespace), Name: cmp.Or(t.As, from.Name)}
}

func (t *Transfer) hostKeyOf(d *Disk) client.ObjectKey { return t.Target.Names.HostKey(d.To()) }

func claimFrom(undo *translate.Undo, key types.NamespacedName) *corev1.PersistentVolumeClaim {
	claim := &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name, Labels: undo.Labels, Annotations: undo.Annotations}, Spec: undo.Spec,
	}
	claim.Spec.VolumeName = ""
	return claim.DeepCopy()
}
