package inspect

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/config/words"
	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// maxNamespaces is how many namespaces a command asks for their pods one by one.
const maxNamespaces = 8

// Inspector answers one command.
type Inspector struct {
	source source
	scope  Scope
	kinds  kind.Table
}

// New reads both clusters. log hears of a cluster that is lost while the Inspector waits.
func New(ctx context.Context, clusters *cluster.Clusters, scope Scope, syncer Syncer, log *slog.Logger) (*Inspector, error) {
	both, err := loadBothSides(ctx, clusters, scope, syncer, log)
	if err != nil {
		return nil, err
	}
	return &Inspector{source: both, scope: scope, kinds: clusters.Kinds}, nil
}

// NewTenantOnly returns an Inspector for someone who has no way to the host.
func NewTenantOnly(tenant *cluster.API, scope Scope) (*Inspector, error) {
	env, err := view.NewEnv("", "", config.Settings{}, 0)
	if err != nil {
		return nil, err
	}
	return &Inspector{source: &tenantSide{clusters: cluster.New(env, tenant, nil)}, scope: scope, kinds: tenant.Kinds}, nil
}

// lookUntil looks again at each change, until done says so or the timeout passes. It returns the last look.
func (i *Inspector) lookUntil(ctx context.Context, timeout time.Duration, done func([]assessment) (bool, error)) ([]assessment, error) {
	assessments, err := i.source.look(ctx, i.scope)
	if err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for {
		if finished, err := done(assessments); finished || err != nil {
			return assessments, err
		}
		var next []assessment
		if err = i.source.await(waiting); err == nil {
			next, err = i.source.look(waiting, i.scope)
		}
		switch {
		case waiting.Err() != nil:
			return assessments, ctx.Err()
		case err != nil:
			return nil, err
		}
		assessments = next
	}
}

// lookOnce waits only for as long as it is unclear whether a syncer runs.
func (i *Inspector) lookOnce(ctx context.Context) ([]assessment, error) {
	assessments, err := i.lookUntil(ctx, 3*grace, func(assessments []assessment) (bool, error) {
		return !slices.ContainsFunc(assessments, func(s assessment) bool { return s.unproven }), nil
	})
	if err != nil {
		return nil, err
	}
	return i.present(assessments)
}

// present drops the pairs of which there is nothing, and fails if one of those was asked for by name.
func (i *Inspector) present(assessments []assessment) ([]assessment, error) {
	for _, s := range assessments {
		if len(i.scope.Named) > 0 && !s.exists() {
			return nil, i.notFound(s)
		}
	}
	return existing(assessments), nil
}

func existing(assessments []assessment) []assessment {
	return slices.DeleteFunc(slices.Clone(assessments), func(s assessment) bool { return !s.exists() })
}

func (i *Inspector) notFound(s assessment) error {
	message := fmt.Sprintf("the virtual cluster has no %s %q", s.of.Noun(), s.Name)
	if s.Namespace != "" {
		message += fmt.Sprintf(" in namespace %q", s.Namespace)
	}
	leftovers, _ := i.source.leftovers() // They are only a hint here.
	for _, l := range leftovers {
		if s.pair == (view.Pair{Kind: view.Claim, Key: client.ObjectKeyFromObject(l.Claim)}) {
			return fmt.Errorf("%s. %s", message, l.Verdict().Text())
		}
	}
	var neighbours []string
	for _, obj := range i.source.seen().All(view.Collection{Side: view.Tenant, Kind: s.Kind}) {
		if obj.GetName() == s.Name {
			return fmt.Errorf("%s; did you mean -n %s?", message, obj.GetNamespace())
		}
		if obj.GetNamespace() == s.Namespace {
			neighbours = append(neighbours, obj.GetName())
		}
	}
	if elsewhere := i.brief(s).Elsewhere; elsewhere != "" {
		message += "; " + elsewhere
	} else if near, isSlip := words.Nearest(s.Name, neighbours); isSlip {
		message += fmt.Sprintf("; did you mean %q?", near)
	}
	return errors.New(message)
}

// brief describes a pair from what has been read already.
func (i *Inspector) brief(s assessment) kind.Account {
	return s.Describe(i.view(context.Background()), s.Verdict, nil)
}

func (i *Inspector) view(ctx context.Context) view.View { return i.source.seen().Cached(ctx).View() }

func (i *Inspector) caveats() []string {
	pods := i.source.seen().Pods.Failures()
	return append(i.source.caveats(), pods[:min(len(pods), kind.MaxListed)]...)
}
