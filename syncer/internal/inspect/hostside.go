package inspect

import (
	"context"
	"fmt"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
)

// hostSide shows a paused tenant by what the host has of it.
type hostSide struct{ clusters *cluster.Clusters }

// NewPaused returns an Inspector for a tenant that is paused. clusters has only the host.
func NewPaused(clusters *cluster.Clusters, scope Scope) *Inspector {
	return &Inspector{source: hostSide{clusters}, scope: scope, kinds: clusters.Kinds}
}

// look cannot tell an orphan from an object that is only out of sight, and takes each for the latter.
func (h hostSide) look(ctx context.Context, scope Scope) ([]assessment, error) {
	if err := h.clusters.LoadWhatCanBe(ctx); err != nil {
		return nil, err
	}
	v := h.clusters.Cached(ctx).View()
	var assessments []assessment
	for _, pair := range scope.pick(h.clusters.Kinds, v, h.clusters.Pairs) {
		s := assessment{identity: identify(h.clusters.Kinds, pair)}
		s.Gathered = s.of.Gather(v, pair.Key)
		switch verdict := s.Decide().Verdict; verdict.State {
		case plan.Orphaned:
			s.Verdict = plan.Idle.Because(plan.Paused, "The virtual cluster is paused, and the host keeps its %s.", s.of.Noun())
		case plan.Retained:
			s.Verdict = verdict
		}
		assessments = append(assessments, s)
	}
	return assessments, nil
}

func (h hostSide) await(ctx context.Context) error { return pause(ctx, maxPause, nil) }

func (h hostSide) seen() *cluster.Clusters { return h.clusters }

func (h hostSide) leftovers() ([]kind.Leftover, error) { return keptIn(h.clusters), nil }

func (h hostSide) caveats() []string {
	return []string{fmt.Sprintf("The virtual cluster is paused or asleep, so this is the host's side alone. `vcluster resume %s -n %s` wakes it.",
		h.clusters.Names.Name, h.clusters.Names.HostNamespace)}
}

func keptIn(clusters *cluster.Clusters) []kind.Leftover {
	return clusters.Kinds.Kept(clusters.Cached(context.Background()).View())
}
