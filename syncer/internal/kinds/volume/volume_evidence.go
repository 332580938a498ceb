package volume

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// evidence is what bears on a disk's fate beside its own volume and claim. Read live, it costs whole lists, so it is
// gathered only for a disk that is about to lose some protection.
type evidence struct {
	Ownership       disk.Ownership
	Askers          []string
	Sharers         []disk.Sharer
	Searched, Fresh bool
}

// strangersVolume is all that a tenant is told of a volume that is not its own.
const strangersVolume = "another PV on the host"

// gatherOwnership is evidence enough where no one has asked for the data to go.
func (in *volumePair) gatherOwnership(v view.View) {
	in.Evidence = evidence{Ownership: v.Ownership(), Fresh: v.IsLive()}
}

// gatherEvidence reads who else needs the data. The tenant comes first: what is asked there only later shows on the host.
func (in *volumePair) gatherEvidence(v view.View) {
	in.gatherOwnership(v)
	if in.State == disk.Gone || in.Evidence.Ownership.Lost || in.Policy() == disk.Retain && !in.IsUndeletable() {
		return
	}
	if in.Evidence.Askers = in.askers(v); in.Policy() == disk.Retain {
		return // Only the note of its claim is at stake.
	}
	in.Evidence.Sharers, in.Evidence.Searched = in.unsyncedSharers(v), true
	switch isOrdered := in.State == disk.Bound && in.keeper().StandsBack(in.Disk); {
	case in.Host == nil:
	case isOrdered && !v.IsCommand:
		// The host controller looks for sharers itself, which spares each tenant a list of all the host's volumes.
		// It cannot see who asks for one that is due.
		_, askers := in.hostSharers(v, findOwn(v, overlapTerms(in.Host)...))
		in.Evidence.Askers = append(in.Evidence.Askers, askers...)
	default:
		in.gatherHostSharers(v)
	}
}

// facts is what package disk decides on.
func (in volumePair) facts() disk.Facts {
	f, e := in.Facts(in.keeper().KeepFor, in.Now), in.Evidence
	f.Ownership, f.Askers, f.Sharers, f.Searched, f.Fresh = e.Ownership, e.Askers, e.Sharers, e.Searched, e.Fresh
	if in.askedPolicy() == disk.Retain {
		f.Policy = disk.Retain
	}
	return f
}

// askers names whatever asks for this very volume, other than the claim that has it.
func (in volumePair) askers(v view.View) (names []string) {
	terms := []string{namingTerm(cmp.Or(aliasOf(v, in.HostName), in.Name))}
	if in.IsUndeletable() {
		terms = append(terms, heirTerm(in.Record.Deleted.UID))
	}
	for _, claim := range view.Search[*corev1.PersistentVolumeClaim](v, view.Tenant, view.Claim, terms...) {
		if claim.DeletionTimestamp == nil || in.isHeirOf(claim) {
			names = append(names, "PVC "+client.ObjectKeyFromObject(claim).String())
		}
	}
	if v.IsHost && in.IsUndeletable() {
		names = append(names, in.replacedOnHost(v)...)
	}
	switch {
	case in.Hold == disk.ForOthers && in.isBeingReused():
		names = append(names, "the new claimRef of PV "+in.Name)
	case in.IsUndeletable() && !in.Released() && !in.isReservedForUndelete():
		names = append(names, "a reservation that the host's administrator has made")
	}
	return names
}

// unsyncedSharers returns the volumes that the tenant has made on the disk, and that have yet to reach the host.
func (in volumePair) unsyncedSharers(v view.View) (sharers []disk.Sharer) {
	if !in.Settings.Sync.ToHost.PersistentVolumes.Enabled {
		return nil
	}
	onHost, shown := in.source(), cmp.Or(in.Tenant, translate.NewCopy(in.source(), ""))
	for _, other := range view.Search[*corev1.PersistentVolume](v, view.Tenant, view.Volume, slices.Concat(overlapTerms(onHost), overlapTerms(shown))...) {
		isReached := translate.Erases(onHost, other) || translate.Erases(shown, other)
		if isReached && other.Name != in.Name && other.DeletionTimestamp == nil && !gatherSides(v, other.Name).paired() {
			sharers = append(sharers, disk.Sharer{Name: "PV " + other.Name, Retains: other.Spec.PersistentVolumeReclaimPolicy == disk.Retain})
		}
	}
	return sharers
}

// gatherHostSharers adds what a search of all the host's volumes finds.
func (in *volumePair) gatherHostSharers(v view.View) {
	sharers, askers := in.hostSharers(v, view.Search[*corev1.PersistentVolume](v, view.Host, view.Volume, overlapTerms(in.Host)...))
	in.Evidence.Sharers, in.Evidence.Askers = append(in.Evidence.Sharers, sharers...), append(in.Evidence.Askers, askers...)
}

// hostSharers returns those of the host's volumes that would lose data with this one, and for any that is due, who asks
// for it. A stranger's volume above it, such as one for a whole file server, is not among them: that would keep every disk for good.
func (in volumePair) hostSharers(v view.View, among []*corev1.PersistentVolume) (sharers []disk.Sharer, askers []string) {
	for _, host := range among {
		isInside, retains := translate.Erases(in.Host, host), host.Spec.PersistentVolumeReclaimPolicy == disk.Retain
		if host.Name == in.HostName || !isInside && !translate.Erases(host, in.Host) {
			continue
		}
		switch other := gatherByHostName(v, host); {
		case other.State == disk.Gone: // It has gone since the list.
		case !other.Ours:
			if isInside && (retains || host.Status.Phase != corev1.VolumeReleased) {
				sharers = append(sharers, disk.Sharer{Name: strangersVolume, Retains: retains})
			}
		case other.State == disk.Reclaiming, other.HostClaim == nil && other.Host.DeletionTimestamp != nil:
		case other.isDue():
			askers = append(askers, other.askers(v)...)
		default:
			isLeaving := other.paired() && other.Tenant.DeletionTimestamp != nil
			sharers = append(sharers, disk.Sharer{Name: other.title(), Retains: other.facts().Policy == disk.Retain && !isLeaving})
		}
	}
	return sharers, askers
}

// isDue reports whether the disk waits only for others. Two of those must not wait for each other.
func (in volumePair) isDue() bool {
	f := in.facts()
	return in.IsDoomed() && !f.Promised && f.Policy != disk.Retain
}

// title names a volume of the tenant's by the claim that it serves, if any.
func (in volumePair) title() string {
	switch {
	case in.ClaimRecord != nil:
		return "PV " + in.Name + " of PVC " + in.ClaimRecord.Key().String()
	case in.IsUndeletable():
		return "PV " + in.Name + " of deleted PVC " + in.Record.Deleted.Key().String()
	}
	return "PV " + in.Name
}
