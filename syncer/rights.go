package syncer

import (
	"context"
	"log/slog"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// logShortfalls gives one warning for each part that a missing right or API turns off or weakens.
// It reports whether the settings ask for such a part outright.
func logShortfalls(log *slog.Logger, clusters *cluster.Clusters) (wanting bool) {
	for _, d := range clusters.Kinds {
		if d.Shortfalls == nil {
			wanting = logOptionalKind(log, clusters.Env, d) || wanting
			continue
		}
		for _, part := range d.Shortfalls(clusters.Env) {
			log.Warn("an RBAC permission on the host is missing, so "+part.Effect, "setting", part.Setting, "resource", d.Resource, "verbs", part.Verbs)
			wanting = wanting || part.Outright
		}
	}
	return wanting
}

func logOptionalKind(log *slog.Logger, env *view.Env, d *kind.Description) (wanting bool) {
	var why string
	switch access := env.Access[d.Kind()]; {
	case !access.Wanted:
		return false
	case !env.Serves(view.Host, d.Kind()):
		why = "the host does not serve it"
	case !env.Serves(view.Tenant, d.Kind()):
		why = "the virtual cluster does not serve it"
	case !access.Read || d.Writes != nil && !access.Make:
		why = "an RBAC permission on the host is missing"
	default:
		return false
	}
	setting, mode := d.Switch(env.Settings)
	level := slog.LevelInfo
	if mode == config.ModeOn {
		level = slog.LevelWarn
	}
	log.Log(context.Background(), level, "a kind is not synced, because "+why, "setting", setting, "resource", d.Resource)
	return mode == config.ModeOn
}
