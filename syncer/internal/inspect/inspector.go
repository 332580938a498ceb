package inspect

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// Inspector answers one command.
type Inspector struct {
	source source
	around *surroundings
	scope  Scope
}

// New reads both clusters. log hears of a cluster that is lost while the Inspector waits.
func New(ctx context.Context, clusters *cluster.Clusters, scope Scope, log *slog.Logger) (*Inspector, error) {
	both, err := loadBothSides(ctx, clusters, log)
	if err != nil {
		return nil, err
	}
	return &Inspector{source: both, around: both.around, scope: scope}, nil
}

// NewTenantOnly returns an Inspector for someone who has no way to the host.
func NewTenantOnly(tenant *cluster.API, scope Scope) *Inspector {
	around := newSurroundings(tenant, nil)
	return &Inspector{source: &tenantSide{api: tenant, around: around}, around: around, scope: scope}
}

// lookUntil looks again at each change, until done says so or the timeout passes. It returns the last look.
func (i *Inspector) lookUntil(ctx context.Context, timeout time.Duration, done func([]standing) (bool, error)) ([]standing, error) {
	standings, err := i.source.look(ctx, i.scope)
	if err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for {
		if finished, err := done(standings); finished || err != nil {
			return standings, err
		}
		var next []standing
		if err = i.source.await(waiting); err == nil {
			next, err = i.source.look(waiting, i.scope)
		}
		switch {
		case waiting.Err() != nil:
			return standings, ctx.Err()
		case err != nil:
			return nil, err
		}
		standings = next
	}
}

// lookOnce waits only for as long as it is unclear whether a syncer runs.
func (i *Inspector) lookOnce(ctx context.Context) ([]standing, error) {
	standings, err := i.lookUntil(ctx, 3*grace, func(standings []standing) (bool, error) {
		return !slices.ContainsFunc(standings, func(s standing) bool { return s.unproven }), nil
	})
	if err != nil {
		return nil, err
	}
	return i.present(standings)
}

// present drops the pairs of which there is nothing, and fails if one of those was asked for by name.
func (i *Inspector) present(standings []standing) ([]standing, error) {
	for _, s := range standings {
		if len(i.scope.Named) > 0 && !s.exists() {
			return nil, i.notFound(s)
		}
	}
	return existing(standings), nil
}

func existing(standings []standing) []standing {
	return slices.DeleteFunc(slices.Clone(standings), func(s standing) bool { return !s.exists() })
}

func (i *Inspector) notFound(s standing) error {
	message := fmt.Sprintf("the tenant has no %s %q", s.Kind, s.Key.Name)
	if s.Key.Namespace != "" {
		message += fmt.Sprintf(" in namespace %q", s.Key.Namespace)
	}
	var neighbours []string
	for _, obj := range i.source.tenantObjects(s.Kind) {
		if obj.GetName() == s.Key.Name {
			return fmt.Errorf("%s; did you mean -n %s?", message, obj.GetNamespace())
		}
		if obj.GetNamespace() == s.Key.Namespace {
			neighbours = append(neighbours, obj.GetName())
		}
	}
	switch near := nearest(s.Key.Name, neighbours); {
	case s.Kind == world.Class && s.withheld:
		message += "; the host has one, and sync.fromHost.storageClasses does not offer it under that name"
	case s.Kind == world.Volume && s.hostClaim != nil:
		message += "; on the host it belongs to the orphan " + s.hostClaimName + ", which `volbridge recover` brings back"
	case near != "" && levenshtein.ComputeDistance(near, s.Key.Name) <= max(2, len(s.Key.Name)/3):
		message += fmt.Sprintf("; did you mean %q?", near)
	}
	return errors.New(message)
}

// nearest returns the first of the names that is spelt most like name, or "" if there are none.
func nearest(name string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	distance := func(other string) int { return levenshtein.ComputeDistance(strings.ToLower(name), other) }
	return slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
}

func (i *Inspector) caveats() []string {
	return append(i.source.caveats(), i.around.caveats()...)
}
