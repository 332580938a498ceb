package syncer

import (
	"log/slog"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// logRights gives one warning for each part that a missing right turns off or weakens.
// It reports whether the settings ask for such a part outright.
func logRights(log *slog.Logger, env *world.Env) (wanting bool) {
	const manage, read = "get, list, watch, create, patch, delete", "get, list, watch"
	to, from, rights := env.Settings.Sync.ToHost, env.Settings.Sync.FromHost, env.Rights
	for _, part := range []struct {
		missing, askedFor                bool
		effect, setting, resource, verbs string
	}{
		{to.PersistentVolumeClaims.Enabled && !rights.WriteClaims, true,
			"claims are not synced", "sync.toHost.persistentVolumeClaims", "persistentvolumeclaims", manage},
		{from.PersistentVolumeClaims.Enabled && !rights.ReadClaims, true,
			"no claim is lent", "sync.fromHost.persistentVolumeClaims", "persistentvolumeclaims", read},
		{to.PersistentVolumes.Enabled && !rights.MakeVolumes, true,
			"the tenant cannot make volumes", "sync.toHost.persistentVolumes", "persistentvolumes", manage},
		{to.StorageClasses.Enabled && !rights.MakeClasses, true,
			"the tenant cannot make classes", "sync.toHost.storageClasses", "storageclasses", manage},
		{from.StorageClasses.Enabled != config.ModeOff && !rights.ReadClasses, from.StorageClasses.Enabled == config.ModeOn || !env.ClassSelector().Empty(),
			"the tenant is shown only stand-ins for the classes in mappings, and the selector picks none", "sync.fromHost.storageClasses", "storageclasses", read},
		{from.Events.Enabled && !rights.ReadEvents, false,
			"the host's events do not reach the tenant", "sync.fromHost.events", "events", "list, watch"},
		{!to.PersistentVolumes.Enabled && !rights.ReadVolumes, false,
			"the tenant is shown stand-in volumes", "sync.toHost.persistentVolumeClaims", "persistentvolumes", read},
	} {
		if part.missing {
			log.Warn("a right on the host is missing, so "+part.effect, "setting", part.setting, "resource", part.resource, "verbs", part.verbs)
			wanting = wanting || part.askedFor
		}
	}
	return logOptionalKinds(log, env) || wanting
}
