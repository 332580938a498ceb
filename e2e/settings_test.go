package e2e

import (
	"errors"
	"strings"
	"testing"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestMisspeltSettingStopsRun(t *testing.T) {
	t.Parallel()
	w := sharedWorld(t, plain).asOperator()
	err := w.syncer.Start(t.Context(), settingsFile(`
sync:
  toHost:
    persistentvolumes: {enabled: true}`))

	w.must(failsSaying(err, "ended while starting", "settings.yaml:4:5", "persistentVolumes"))
	w.must(same("writes", w.writes().since(writeLog{}), nil))
}

func TestMappedClassIsTheOnlyOneOffered(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, theSuite.host)
	w.startWith(settingsFile(`
sync:
  fromHost:
    storageClasses:
      mappings: {byName: {retained: safe, absent: misspelt}}
      default: safe`))
	w.await(w.tenant.defaultsTo("safe"))

	b := w.bind("data")
	w.must(errors.Join(
		same("the host claim's class", b.HostClaim.Spec.StorageClassName, new(lab.RetainClass)),
		same("the volume's class", b.Volume.Spec.StorageClassName, "safe"),
	))
	w.holds(w.tenant.absent(classNamed(lab.DefaultClass), classNamed(lab.RetainClass), classNamed(lab.LocalClass)))
	w.awaitLogged(`is to be offered as \"misspelt\"`)
}

func TestSelectorLeavesOtherClaimsAlone(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, theSuite.host)
	w.startWith(settingsFile(`
sync:
  toHost:
    persistentVolumeClaims:
      selector: {matchLabels: {example.com/Storage: host}}`))
	selected := manifest.Labelled("example.com/Storage", "host")

	other := w.claim("other")
	w.bind("selected", selected)
	w.holds(w.host.absent(w.syncer.HostClaim(other)))

	w.tenant.edit(other, func() { selected(other) })
	w.awaitBound(other)
}

func TestHostClassesAndEventsCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, theSuite.host)
	w.startWith(settingsFile(`
sync:
  fromHost:
    events: {enabled: false}
    storageClasses: {enabled: false}`))

	b := w.bind("data")
	w.must(same("the host claim's class", b.HostClaim.Spec.StorageClassName, new(lab.DefaultClass)))
	w.host.warn(b.HostClaim, "the disk is failing")
	w.bind("later") // The syncer has had its chance.
	w.holds(w.tenant.noEvent(b.Claim, "the disk is failing"))
	w.must(w.tenant.absent(classNamed(lab.DefaultClass))(t.Context()))
}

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
