package class

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// export puts a class that the tenant made on the host.
func (in Input) export() plan.Plan {
	if in.Tenant.DeletionTimestamp != nil {
		return in.deletion()
	}
	if !in.SyncsClasses() {
		if in.Offer != nil && !in.Settings.Sync.ToHost.StorageClasses.Enabled {
			return plan.Say(in.namesakeVerdict()) // Its claims use the host's class of the same name.
		}
		if in.Names.Signs() && !in.SelectsAll() && !in.Settings.Sync.ToHost.StorageClasses.Enabled {
			return plan.Plan{} // It may serve another syncer's claims, or the tenant's own. Ours are told if they use it.
		}
		return plan.Say(in.off())
	}
	verdict := in.refusal()
	if !verdict.OK() && !in.Paired() {
		return plan.Say(verdict)
	}

	p := plan.Say(cmp.Or(verdict, in.repeatVerdict())).AddFinalizer(in.Names, in.Tenant)
	switch {
	case in.Private == nil && in.Repeated != nil:
		return p.Create(view.Host, in.Names.HostClassOfRepeat(in.Tenant), "record the virtual cluster's StorageClass")
	case in.Repeated == nil && verdict.OK() && in.isOnlyRecorded():
		return p.Delete(view.Host, in.Private, "the StorageClass may now provision for itself, so it is made anew")
	case in.Private == nil:
		host, err := in.Names.HostClass(in.Tenant)
		if err != nil {
			return plan.Say(plan.Refusal(err))
		}
		return p.Create(view.Host, host, "give the virtual cluster's StorageClass a private name")
	}
	host, record := in.Private.DeepCopy(), *in.Record
	translate.FollowClass(host, &record, in.Tenant)
	in.Names.Store(host, record)
	p = p.Change(view.Host, in.Private, host, "follow the virtual cluster's StorageClass")
	if !in.Paired() {
		p.Confirm = true
		p = p.Noting(plan.Settled.Because(plan.Adopted, "The host cluster still had this StorageClass, and it is in use again."))
	}
	return p
}

func (in Input) off() plan.Verdict {
	return plan.Off(in.Settings.Sync.ToHost.StorageClasses.Enabled, "sync.toHost.storageClasses", "storageclasses")
}

// refusal says why a class that the tenant made may not be used on the host.
func (in Input) refusal() plan.Verdict {
	switch {
	case in.Names.IsAnothers(in.Tenant):
		return plan.Stuck.Because(plan.OtherSyncer, "Another syncer, %s, syncs this StorageClass to its own host.", translate.SignerOf(in.Tenant)).
			Mend("Use another StorageClass, and turn sync.toHost.storageClasses on in one syncer only.")
	case in.Misnamed != nil:
		return plan.Misnamed(in.Env, "StorageClass", in.Misnamed)
	case in.Private != nil && in.Record == nil:
		return plan.Stuck.Because(plan.NameTaken, "The host cluster already has a StorageClass %q, which is not this one's.", in.Private.Name).
			Mend("Give the StorageClass another name.")
	case in.Record != nil && !in.Paired() && !equality.Semantic.DeepEqual(in.Record.Class, translate.SourceOf(in.Tenant)):
		return plan.Stuck.Because(plan.OrphanDiffers, "The host cluster has an orphaned StorageClass of this name with another provisioner, parameters or policy.").
			Mend("Create the StorageClass as it was, or delete the orphan with `volbridge prune sc/%s`.", in.Name)
	case in.Record != nil && in.Record.Inherited:
		return plan.Verdict{}
	}
	return plan.Refusal(translate.CheckClass(in.Settings.Policy, in.Tenant, in.Repeated != nil))
}

func (in Input) deletion() plan.Plan {
	p := plan.Confirmed()
	switch {
	case plan.HasFinalizer(in.Tenant) && in.Settings.Sync.ToHost.StorageClasses.Enabled && !in.SyncsClasses():
		return plan.Say(in.off())
	case !in.Paired():
	case !in.SyncsClasses():
		return p.RemoveFinalizer(in.Tenant, "StorageClass sync is off, so the host's StorageClass stays").
			Noting(plan.Stuck.Because(plan.KeptOnHost, "The StorageClass stays on the host as an orphan. %s", in.off().Message).
				Mend("Delete it with `volbridge prune sc/%s`.", in.Name))
	default:
		p = p.Delete(view.Host, in.Private, "the virtual cluster deleted its StorageClass")
	}
	return p.RemoveFinalizer(in.Tenant, "nothing of it is left on the host")
}

func (in Input) orphan() plan.Plan {
	p := plan.Say(plan.LeftAsOrphan("sc/"+in.Name, "The virtual cluster's StorageClass is gone, and host StorageClass %q stays.", in.Private.Name))
	if in.Record.FromVCluster && in.SyncsClasses() {
		p = p.Change(view.Host, in.Private, in.WithRecord(in.Private, *in.Record), "take the orphan over from vCluster")
	}
	return p
}
