package kinds

import (
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/translate"
)

// Say is how far a syncer speaks for a tenant's object, where several may serve one control plane.
type Say uint8

// The says.
const (
	// Sole is that of the syncer which serves the object, or is the only one.
	Sole Say = iota
	// Candidate would serve an object that no syncer has yet.
	Candidate
	// Bystander would not.
	Bystander
	// None is left for an object that another syncer serves.
	None
)

func (e *Evaluator) sayOn(gathered kind.Gathered, other string) Say {
	switch subject := gathered.Subject(); {
	case other != "":
		return None
	case !e.Env.Names.Signs(), subject == nil, plan.HasFinalizer(subject), translate.SignerOf(subject) != "":
		return Sole
	case gathered.IsWanted():
		return Candidate
	}
	return Bystander
}

// besideAnother is the verdict on an object that another syncer serves. Nothing is written for it, on either side.
func (e *Evaluator) besideAnother(d *kind.Description, gathered kind.Gathered, other string) plan.Verdict {
	switch {
	case gathered.IsWanted():
		return plan.Stuck.Because(plan.OtherSyncer, "Syncer %s serves this %s, so syncer %s leaves it alone, although its settings ask for it too.", other, d.Noun(), e.Env.Names.Label()).
			Mend("Give each syncer a selector and StorageClass mappings of its own. If this is the same syncer under another --host-namespace or --name, put that back.")
	case e.Env.IsCommand && d.Rank > 0:
		return plan.Idle.Because(plan.OtherSyncer, "Syncer %s serves this %s.", other, d.Noun()).Mend("Ask with that syncer's --host-namespace and --name, and its host.")
	}
	return plan.Verdict{}
}
