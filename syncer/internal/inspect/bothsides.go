package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/election"
	"github.com/volbridge/volbridge/syncer/internal/fleet"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/report"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

const (
	workers = 8
	// maxAsked bounds the pairs for which one look asks the servers again. The lists that serve the rest are seconds old.
	maxAsked = 200
)

// bothSides decides on each pair as the syncer does.
type bothSides struct {
	*follower
	evaluator *kinds.Evaluator
	// presumed says that the rights are not those of our credentials, so the host would refuse us a dry run.
	presumed bool
	// guessesRights says that they were not published either.
	guessesRights, hasSyncersSettings bool
	// wider is set if we may read the host's volumes, and the syncer may not.
	wider *cluster.Clusters
	// blamesDefaults says that a verdict of the last look rests on default settings, which need not be the syncer's.
	blamesDefaults bool

	progress   progress
	leadership election.Leadership
}

func loadBothSides(ctx context.Context, ours *cluster.Clusters, scope Scope, syncer Syncer, log *slog.Logger) (*bothSides, error) {
	leadership, err := ours.Leases().Examine(ctx)
	if err != nil {
		return nil, err
	}
	b := &bothSides{follower: &follower{clusters: ours, log: log}, hasSyncersSettings: syncer.HasSameSettings}
	load := func(clusters *cluster.Clusters) error {
		if scope.isFew(clusters.Kinds) {
			clusters.Defer(ctx)
		}
		return clusters.LoadWhatCanBe(ctx)
	}
	if syncer.Rights != nil {
		b.clusters = withSyncersRights(ours, syncer.Rights)
	}
	if err = load(b.clusters); err == nil && syncer.Rights == nil && isOnlooker(ours) {
		b.clusters = withSyncersRights(ours, everyRight(ours))
		err = load(b.clusters)
	}
	if err == nil && ours.Access[view.Volume].Read && !b.clusters.Access[view.Volume].Read {
		b.wider, err = ours, load(ours)
	}
	if err != nil {
		return nil, err
	}
	for of, access := range b.clusters.Access {
		b.presumed = b.presumed || access.Patch && !ours.Access[of].Patch || access.Make && !ours.Access[of].Make
	}
	b.guessesRights = b.presumed && syncer.Rights == nil
	b.evaluator = &kinds.Evaluator{Kinds: ours.Kinds, Env: b.clusters.Env}
	if leadership.Standing == election.Excluded {
		b.evaluator.Halt = kinds.Excluded(ours.Env)
	}
	b.clusters.Pods.MaxNamespaces, b.woke = maxNamespaces, time.Now()
	return b, nil
}

func (b *bothSides) look(ctx context.Context, scope Scope) ([]assessment, error) {
	assessments, err := b.decideAll(ctx, scope, maxAsked)
	if err != nil {
		return nil, err
	}
	for _, orphan := range b.hiddenOrphans(ctx, scope) {
		assessments = append(slices.DeleteFunc(assessments, func(s assessment) bool { return s.pair == orphan.pair }), orphan)
	}
	b.leadership = b.clusters.Leases().ReadLeadership(ctx)
	isRolledBack := sync.OnceValue(func() bool { return fleet.VClusterSyncsClaims(ctx, b.clusters.Host, b.clusters.Names.Tenant) })
	b.progress.judge(assessments, b.leadership.Leader, "volbridge release --to vcluster --host-namespace "+b.clusters.Names.HostNamespace, isRolledBack, time.Now())
	return assessments, nil
}

// decideAll returns the verdicts that the syncer would tell if it had made the writes.
func (b *bothSides) decideAll(ctx context.Context, scope Scope, mayAsk int64) ([]assessment, error) {
	for _, d := range b.clusters.Kinds {
		if scope.asksFor(d.Kind()) && !b.clusters.Access[d.Kind()].Wanted {
			setting, _ := d.Switch(b.clusters.Settings)
			return nil, fmt.Errorf("these settings leave %s off, so no %s is synced; if the syncer has others, give them with --config", setting, d.Noun())
		}
		if err := b.clusters.Unlisted(d); err != nil && scope.asksFor(d.Kind()) {
			return nil, err
		}
	}
	b.clusters.Pods.Forget()
	pairs := scope.pick(b.clusters.Kinds, b.clusters.Cached(ctx).View(), b.clusters.Pairs)
	assessments := make([]assessment, len(pairs))
	var asked atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for first := range workers {
		group.Go(func() (err error) {
			for i := first; i < len(pairs) && err == nil; i += workers {
				assessments[i], err = b.decide(ctx, pairs[i], func() bool { return asked.Add(1) <= mayAsk })
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	b.blamesDefaults = !b.hasSyncersSettings && reflect.DeepEqual(b.clusters.Settings, config.Default()) &&
		slices.ContainsFunc(assessments, func(s assessment) bool { return s.Verdict.Reason == plan.SyncOff })
	return assessments, nil
}

func (b *bothSides) decide(ctx context.Context, pair view.Pair, mayAsk func() bool) (assessment, error) {
	mayAsk = sync.OnceValue(mayAsk)
	live := func() kinds.Reader {
		if !mayAsk() {
			return nil
		}
		return b.clusters.Live(ctx)
	}
	cached := b.clusters.Cached(ctx)
	out, err := b.evaluator.Evaluate(pair, cached, live, nil)
	s := assessment{identity: identify(b.clusters.Kinds, pair), Outcome: out}
	if out.Subject != nil {
		s.told = report.Published(out.Subject, nil, time.Now())
	}
	_, unlisted := cached.Failure()
	switch s.partial = unlisted != nil && b.clusters.Unlisted(b.clusters.Kinds...) != nil; {
	case out.Verdict.Reason == plan.InternalError, s.partial:
		return s, nil // One bad object, or one kind, must not hide the others.
	case err != nil || !out.HasWrites():
		return s, err
	}

	if mayAsk() && !b.presumed {
		refusal, effective := b.tryWrites(ctx, out)
		if _, undone := b.evaluator.UpToFutile(out.Writes, cached); !undone.OK() {
			if s.Outcome, err = b.evaluator.Evaluate(pair, cached, live, nil); err != nil || s.Verdict.Reason == plan.WriteUndone {
				s.refused = true
				return s, err
			}
		}
		switch {
		case !refusal.OK():
			s.Verdict, s.refused = refusal, true
			return s, ctx.Err()
		case !effective:
			s.Writes = nil // The server drops what would be added, so the pair is as settled as it gets.
			return s, nil
		case s.told.Reason == plan.HostRefused && !slices.ContainsFunc(out.Writes, func(w plan.Write) bool { return w.Verb == plan.Delete }):
			return s, nil // The refusal has been lifted since.
		}
	}
	// These come of applying a plan, so no decision gives them.
	if slices.Contains([]plan.Reason{plan.HostRefused, plan.TenantRefused, plan.Unreachable, plan.WriteUndone, plan.InvalidSettings}, s.told.Reason) {
		s.Verdict, s.refused = s.told, true
	}
	return s, nil
}

// tryWrites learns by dry runs whether a server would refuse the plan, in the words that the syncer would tell.
func (b *bothSides) tryWrites(ctx context.Context, out kinds.Outcome) (refusal plan.Verdict, effective bool) {
	for _, write := range out.Writes {
		changes, err := b.clusters.DryRun(ctx, write)
		effective = effective || changes
		// Our rights in the tenant need not be the syncer's.
		if err != nil && !errors.Is(err, cluster.ErrStale) && (write.Side == view.Host || !apierrors.IsForbidden(err)) {
			return b.evaluator.Refusal(out, write, err), effective
		}
	}
	return plan.Verdict{}, effective
}

func (b *bothSides) seen() *cluster.Clusters { return b.clusters }

func (b *bothSides) leftovers() ([]kind.Leftover, error) {
	if !b.evaluator.Halt.OK() {
		return nil, nil
	}
	return keptIn(cmp.Or(b.wider, b.clusters)), nil
}

func (b *bothSides) caveats() []string {
	var caveats []string
	if !b.evaluator.Halt.OK() {
		caveats = append(caveats, "Another control plane owns the data on the host, so none of it is shown. Is this the right kubeconfig?")
	}
	if b.guessesRights {
		caveats = append(caveats, "These credentials may only read the host, so the syncer is taken to have permission to write what they read.")
	}
	if b.blamesDefaults {
		caveats = append(caveats, "SyncOff goes by the default settings. If the syncer has others, give them with --config.")
	}
	if b.leadership.Vacancy != "" {
		caveats = append(caveats, b.leadership.Vacancy)
	}
	for _, d := range b.clusters.Kinds.Ranked() {
		if d.CRD != nil && b.clusters.Access[d.Kind()].Wanted && !b.clusters.Serves(view.Tenant, d.Kind()) {
			caveats = append(caveats, fmt.Sprintf("The virtual cluster lacks the %s CRDs, which `volbridge run` installs.", d.Noun()))
		}
	}
	for _, d := range b.clusters.Kinds {
		if err := b.clusters.Unlisted(d); err != nil {
			caveats = append(caveats, unlistedCaveat(d, err))
		}
	}
	if b.lost {
		caveats = append(caveats, "A cluster cannot be reached at present, so this is what was last seen.")
	}
	return caveats
}
