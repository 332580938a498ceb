package e2e

import (
	"strings"
	"testing"

	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestRunReadsVClusterValuesOfBothLayouts(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, theSuite.host)
	policy := settingsFile("\npolicy: {allowedHostPaths: [" + manifest.AllowedPath + "]}")
	for _, layout := range []struct{ name, values, key string }{
		{"old", "sync:\n  persistentvolumes: {enabled: true}\nsyncer: {replicas: 1}\n", "old.yaml:2: sync.persistentvolumes.enabled"},
		{"new", "sync:\n  toHost:\n    persistentVolumes: {enabled: true}\ncontrolPlane: {coredns: {enabled: true}}\n", "new.yaml:3: sync.toHost.persistentVolumes.enabled"},
	} {
		w.startWith(policy, "--config", w.tempFile(layout.name+".yaml", layout.values))

		volume := w.staticVolume(layout.name, "manual")
		w.tenant.create(volume)
		b := w.bind(layout.name, manifest.Fitting(volume))
		w.must(same("the host's volume", b.HostVolume.Name, w.syncer.PrivateName(volume.Name)))
		w.awaitLogged(layout.name + ".yaml has no apiVersion, so it is read as vCluster values")
		w.awaitLogged(layout.key + " is read as sync.toHost.persistentVolumes.enabled: true")
		w.stop()
	}
	if strings.Contains(w.syncer.Log(), "InternalError") {
		t.Error("the syncer failed on a claim that the host had yet to bind")
	}
}
