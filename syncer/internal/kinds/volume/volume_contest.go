package volume

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/keeper"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Two tenants' syncers can each find a disk free, and each put a volume on it. So a new volume is marked as unchecked,
// and is given to no claim until a list of the host's volumes, made after its creation, has no other on its disk.
// Of any two, the later is sure to see the earlier. No clock is trusted: admission can delay a creation for any time.

// isUnchecked reports whether the tenant's volume is on the host, and has yet to be found alone on its disk there.
func (in volumePair) isUnchecked() bool {
	return in.paired() && in.HostClaim == nil && translate.IsUnchecked(in.Host)
}

// strangersOn returns those of the host's volumes that are not the tenant's, and that hold any of the data that one of its own names.
func strangersOn(v view.View, volume *corev1.PersistentVolume, onHost []*corev1.PersistentVolume) []*corev1.PersistentVolume {
	return slices.DeleteFunc(onHost, func(other *corev1.PersistentVolume) bool {
		if other.Name == v.Names.PrivateName(volume.Name) || !translate.SharesData(volume, other) {
			return true
		}
		in := gatherFromHost(v, other.Name)
		return in.Made || in.Ours && !in.Lent
	})
}

func (in *volumePair) gatherContest(v view.View) {
	if in.isUnchecked() && in.Tenant.DeletionTimestamp == nil {
		in.gatherOwnership(v)
		in.Strangers = strangersOn(v, in.Tenant, view.Search[*corev1.PersistentVolume](v, view.Host, view.Volume, overlapTerms(in.Tenant)...))
	}
}

// contest keeps an unchecked volume or takes it off the host. Of two that are unchecked, the first by name waits for
// the other to go: that one may have seen nothing, and be about to lose its mark.
func (in volumePair) contest() plan.Plan {
	if in.Tenant.DeletionTimestamp != nil || in.Host.DeletionTimestamp != nil {
		return plan.Say(in.terminatingVerdict())
	}
	if in.Agreed == nil {
		return in.follow() // Until there is an agreement, an edit to Delete would not count.
	}
	if len(in.Strangers) == 0 {
		host := in.Host.DeepCopy()
		translate.SetUnchecked(host, false)
		return plan.Confirmed().Change(view.Host, in.Host, host, "no other PV on the host holds the disk")
	}
	comesFirst := func(other *corev1.PersistentVolume) bool {
		return !translate.IsUnchecked(other) || other.Name < in.HostName
	}
	if !slices.ContainsFunc(in.Strangers, comesFirst) {
		return plan.Say(plan.Working.Because(plan.DiskInUse, "Another PV on the host, which is not the virtual cluster's, was put on this disk at the same moment, and has yet to be withdrawn.").
			Mend("If this lasts, name another disk, or ask the host's administrator."))
	}
	f := in.facts()
	f.Asked, f.Policy = true, disk.Retain // The data is the other volume's.
	decision := disk.Decide(f)
	if decision.Wait != disk.NoWait {
		return keeper.Waiting(decision, "PV", in.Now)
	}
	p := in.keeper().DeleteVolume(in.Disk, decision, "another PV on the host had the disk first")
	p.Confirm = true
	return p.Saying(diskTakenVerdict())
}

func diskTakenVerdict() plan.Verdict {
	return plan.Stuck.Because(plan.DiskInUse, "Another PV on the host, which is not the virtual cluster's, holds this disk, or a directory above or below it.").
		Mend("Name a disk of its own, within policy.allowedHostPaths or policy.allowedDrivers.")
}
