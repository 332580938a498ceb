package snapshot

import (
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Recover implements kind.Gathered.
func (in Input) Recover(view.View) kind.Step {
	switch {
	case in.Record == nil || in.Paired() || in.Host.DeletionTimestamp != nil:
		return kind.Step{}
	case in.Snapshot != nil:
		return kind.InTheWay(in.Host, in.Decide().Verdict)
	case !in.Serves(view.Tenant, Kind):
		return kind.Blocked(in.Host, "the tenant has no snapshot CRDs; start the syncer with sync.toHost.volumeSnapshots on, which installs them")
	}
	again := in.Record.TenantSnapshot(in.Host)
	MarkRecovered(again)
	return kind.Doing(kind.AllowAdoption(in.Env, in.Host, *in.Record).Create(view.Tenant, again, "recover the snapshot"), in.Host,
		"make the snapshot again, and its namespace if need be")
}

// Prune implements kind.Gathered.
func (in Input) Prune(view.View) kind.Step {
	if in.Record == nil || in.Paired() || in.Snapshot != nil && in.Snapshot.DeletionTimestamp == nil && !kind.RefusesOrphan(in.Decide().Verdict) {
		return kind.Step{}
	}
	effect := "DESTROYS the snapshot's data: its content says Delete"
	switch {
	case in.HostContent == nil:
		effect = "DESTROYS the snapshot's data, unless it has a content that says Retain"
	case in.hostPolicy() == retain:
		effect = "keeps the data: content " + in.HostContent.Name + " is retained, and left to the host's administrator"
	}
	return kind.Doing(plan.Plan{}.Delete(view.Host, in.Host, "prune the snapshot"), in.Host, effect)
}
