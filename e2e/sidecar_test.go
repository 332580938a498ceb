package e2e

import (
	"testing"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// A sidecar that exits, or is not ready, takes the tenant's API server out of its Service.
func TestSidecarOutlivesAMisspeltSetting(t *testing.T) {
	t.Parallel()
	const misspelt = "persistentVolumse"
	w := idleWorld(t, plain, theSuite.host)
	address, err := theSuite.lab.FreeAddress()
	w.must(err)
	flags, metrics := []string{"--sidecar", "--metrics-addr", address}, "http://"+address+"/metrics"

	early := w.claim("early", manifest.OfClass(lab.DefaultClass))
	w.startWith(settingsFile("\nsync: {toHost: {"+misspelt+": {enabled: true}}}"), flags...)
	late := w.claim("late", manifest.OfClass(lab.DefaultClass))
	w.awaitLogged(misspelt)
	w.await(serves(metrics, "volbridge_settings_valid 0"))
	w.awaitWarning(early, "InvalidSettings", misspelt)
	w.awaitWarning(late, "InvalidSettings", misspelt)
	w.holds(w.syncer.CheckReady)
	w.stop()
	w.must(same("writes to the host", w.everyWrite().host, nil))

	w.startWith("", flags...)
	w.await(serves(metrics, "volbridge_settings_valid 1"))
	w.awaitBound(early)
	w.awaitBound(late)
}
