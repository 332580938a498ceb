package inspect

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/convert"
	"github.com/volbridge/volbridge/syncer/internal/decide"
	"github.com/volbridge/volbridge/syncer/internal/election"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

const (
	workers = 8
	// maxAsked bounds the pairs for which one look asks the servers again. The lists that serve the rest are seconds old.
	maxAsked = 200
)

// bothSides decides on each pair as the syncer does.
type bothSides struct {
	clusters *cluster.Clusters
	// presumed says that the rights are not those of our credentials, so the host would refuse us a dry run.
	presumed bool
	// blamesDefaults says that a verdict of the last look rests on default settings, which need not be the syncer's.
	blamesDefaults bool

	around     *surroundings
	follower   *follower
	progress   progress
	leadership election.Leadership
}

func loadBothSides(ctx context.Context, clusters *cluster.Clusters, log *slog.Logger) (*bothSides, error) {
	leadership, err := clusters.Leases().Examine(ctx)
	if err != nil {
		return nil, err
	}
	clusters.Excluded = leadership.Standing == election.Excluded
	if err := clusters.Load(ctx); err != nil {
		return nil, err
	}
	b := &bothSides{clusters: clusters}
	if env := *clusters.Env; isOnlooker(clusters) {
		env.Rights.WriteClaims, env.Rights.MakeClasses = true, env.Rights.ReadClasses
		env.Rights.PatchVolumes, env.Rights.MakeVolumes = env.Rights.ReadVolumes, env.Rights.ReadVolumes
		env.Rights.WriteSnapshots, env.Rights.PatchContents = env.Rights.Read.Has(world.Snapshot), env.Rights.Read.Has(world.Content)
		// What a mirror keeps of an object depends on the rights.
		b.clusters, b.presumed = cluster.New(&env, clusters.Tenant, clusters.Host), true
		if err := b.clusters.Load(ctx); err != nil {
			return nil, err
		}
	}
	b.around, b.follower = newSurroundings(clusters.Tenant, clusters.Host), newFollower(b.clusters, log)
	return b, nil
}

// isOnlooker reports whether our credentials only read, where the syncer's evidently write.
// The verdicts must then not blame the syncer for the rights that we lack.
func isOnlooker(clusters *cluster.Clusters) bool {
	if !clusters.Rights.ReadClaims || clusters.Rights.WriteClaims {
		return false
	}
	claims := clusters.All(world.Collection{Side: world.Tenant, Kind: world.Claim})
	return slices.ContainsFunc(claims, plan.IsHeld) && !slices.ContainsFunc(claims, func(obj client.Object) bool {
		return plan.IsHeld(obj) && told(obj.(*corev1.PersistentVolumeClaim)).Reason == plan.RightMissing
	})
}

func (b *bothSides) look(ctx context.Context, scope Scope) ([]standing, error) {
	standings, err := b.decideAll(ctx, scope, maxAsked)
	if err != nil {
		return nil, err
	}
	b.leadership = b.clusters.Leases().ReadLeadership(ctx)
	b.progress.judge(standings, b.leadership.Leader, time.Now())
	return standings, nil
}

// decideAll returns the verdicts that the syncer would tell if it had made the writes.
func (b *bothSides) decideAll(ctx context.Context, scope Scope, mayAsk int64) ([]standing, error) {
	if scope.asksFor(world.Snapshot) && !b.clusters.Wants(world.Snapshot) {
		return nil, errors.New("these settings leave sync.toHost.volumeSnapshots off, so no snapshot is synced; if the syncer has others, give them with --config")
	}
	b.around.forget()
	cached := b.clusters.Cached(ctx).View()
	pairs := scope.pick(b.clusters.Pairs, func(name string) string {
		if volume := cached.Volume(world.Tenant, name); volume != nil {
			return convert.Referent(volume.Spec.ClaimRef).Namespace
		}
		return ""
	})
	standings := make([]standing, len(pairs))
	var asked atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for first := range workers {
		group.Go(func() (err error) {
			for i := first; i < len(pairs) && err == nil; i += workers {
				standings[i], err = b.decide(ctx, pairs[i], func() bool { return asked.Add(1) <= mayAsk })
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	b.blamesDefaults = reflect.DeepEqual(b.clusters.Settings, config.Default()) &&
		slices.ContainsFunc(standings, func(s standing) bool { return s.verdict.Reason == plan.SyncOff })
	return standings, nil
}

func (b *bothSides) decide(ctx context.Context, pair world.Pair, mayAsk func() bool) (s standing, err error) {
	s.Pair = pair
	// One bad object must not hide the others.
	defer func() {
		if fault := recover(); fault != nil {
			s.verdict = plan.Stuck.Because(plan.InternalError, "The syncer fails on this object: %v.", fault).Mend("Please report it, with the syncer's log.")
		}
	}()
	reader := b.clusters.Cached(ctx)
	out := decide.Pair(b.view(ctx, reader), pair)
	asking := (out.Confirm || out.Busy()) && mayAsk()
	if asking && out.Confirm {
		reader = b.clusters.Live(ctx)
		out = decide.Pair(b.view(ctx, reader), pair)
	}
	s.subject, s.verdict, s.writes, s.chain = out.Subject, out.Verdict, out.Writes, gatherChain(b.view(ctx, reader), pair)
	if reader.Err != nil || !out.Busy() {
		return s, reader.Err
	}

	var last plan.Verdict
	if pair.Kind == world.Claim {
		last = told(s.claim)
	}
	if asking && !b.presumed {
		refusal, effective := b.tryWrites(ctx, out)
		switch {
		case !refusal.OK():
			s.verdict, s.refused = refusal, true
			return s, ctx.Err()
		case !effective:
			s.writes = nil // The server drops what would be added, so the pair is as settled as it gets.
			return s, nil
		case last.Reason == plan.HostRefused && !slices.ContainsFunc(out.Writes, func(w plan.Write) bool { return w.Verb == plan.Delete }):
			return s, nil // The refusal has been lifted since.
		}
	}
	// These come of applying a plan, so no decision gives them.
	if slices.Contains([]plan.Reason{plan.HostRefused, plan.TenantRefused, plan.Unreachable}, last.Reason) {
		s.verdict, s.refused = last, true
	}
	return s, nil
}

// tryWrites learns by dry runs whether a server would refuse the plan, in the words that the syncer would tell.
func (b *bothSides) tryWrites(ctx context.Context, out decide.Outcome) (refusal plan.Verdict, effective bool) {
	for _, write := range out.Writes {
		changes, err := b.clusters.DryRun(ctx, write)
		effective = effective || changes
		// Our rights in the tenant need not be the syncer's.
		if err != nil && !errors.Is(err, cluster.ErrStale) && (write.Side == world.Host || !apierrors.IsForbidden(err)) {
			refusal = plan.Failure(write.Side, write.Action(), err)
			refusal.Message = out.InTenantNames(refusal.Message)
			break
		}
	}
	return refusal, effective
}

func (b *bothSides) view(ctx context.Context, reader world.Reader) world.View {
	return world.View{Env: b.clusters.Env, Reader: withPods{reader, func(namespace string) []corev1.Pod { return b.around.pods(ctx, namespace) }}}
}

// withPods lists a namespace's pods once for all its claims.
type withPods struct {
	world.Reader
	pods func(namespace string) []corev1.Pod
}

func (r withPods) Pods(namespace string) []corev1.Pod { return r.pods(namespace) }

func (b *bothSides) await(ctx context.Context) error { return b.follower.await(ctx) }

func (b *bothSides) tenantObjects(kind world.Kind) []client.Object {
	return b.clusters.All(world.Collection{Side: world.Tenant, Kind: kind})
}

func (b *bothSides) caveats() []string {
	var caveats []string
	if b.clusters.Excluded {
		caveats = append(caveats, "Another control plane owns the data on the host, so none of it is shown. Is this the right kubeconfig?")
	}
	if b.presumed {
		caveats = append(caveats, "These credentials may only read the host, so the syncer is taken to have the right to write what they read.")
	}
	if b.blamesDefaults {
		caveats = append(caveats, "SyncOff goes by the default settings. If the syncer has others, give them with --config.")
	}
	if b.leadership.Vacancy != "" {
		caveats = append(caveats, b.leadership.Vacancy)
	}
	if b.clusters.Wants(world.Snapshot) && !b.clusters.TenantAPIs.Kinds.Has(world.Snapshot) {
		caveats = append(caveats, "The tenant lacks the snapshot CRDs, which `volbridge run` installs.")
	}
	if b.follower.lost {
		caveats = append(caveats, "A cluster cannot be reached at present, so this is what was last seen.")
	}
	return caveats
}
