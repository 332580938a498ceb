package e2e

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// It is not parallel: on a crowded machine a claim waits long enough to earn events, which are writes too.
func TestWritesOfADynamicClaim(t *testing.T) {
	for _, setup := range []setup{plain, underRole, volumeSync} {
		t.Run(setup.String(), func(t *testing.T) {
			w := privateWorld(t, setup)
			w.checkWritesOfEachClaim("data", 6)
			if setup == plain {
				w.stop()
				w.startWithAdmission()
				w.await(w.admitsClaims(true))
				w.checkWritesOfEachClaim("admitted", 5)
			}
		})
	}
}

func (w *world) checkWritesOfEachClaim(prefix string, want int) {
	w.t.Helper()
	const claims = 10
	before := w.awaitQuiet()
	for i := range claims {
		w.bind(prefix + "-" + strconv.Itoa(i))
	}
	writes := w.awaitQuiet().since(before)

	accepted := slices.DeleteFunc(slices.Clone(writes), func(r lab.Request) bool { return r.Code >= http.StatusBadRequest })
	// Now and then a write loses a race with one of the host's controllers.
	if len(accepted) != claims*want || len(writes)-len(accepted) > claims/2 {
		w.t.Errorf("%d claims took %d writes, of which %d were accepted:", claims, len(writes), len(accepted))
		for _, write := range writes {
			w.t.Log(write)
		}
	}
}

func TestRestartOnASettledPairWritesNothing(t *testing.T) {
	inPrivate(t, core(makingVolumes()...), func(w *world) {
		w.bind("plain")
		w.bind("placed", manifest.OfClass(lab.LocalClass), manifest.OnNode("node-a"))
		grown := w.bind("grown", manifest.OfClass(lab.DefaultClass))
		w.request(grown.Claim, "2Gi")
		w.awaitCapacity(grown, "2Gi")
		released := w.bind("released", manifest.OfClass(lab.RetainClass))
		w.tenant.remove(released.Claim)
		w.host.awaitPhase(released.HostVolume, corev1.VolumeReleased)
		if w.setup.has(volumeSync) {
			class := w.staticClass().Name
			used, spare := w.staticVolume("used", class), w.staticVolume("spare", class)
			w.tenant.create(used, spare)
			w.bind("static", manifest.Naming(used))
			w.tenant.awaitPhase(spare, corev1.VolumeAvailable)
		}
		settled := w.awaitQuiet()

		w.must(w.syncer.Kill())
		w.start()
		w.must(same("writes after kill -9", w.awaitQuiet().since(settled), nil))

		w.stop()
		w.start()
		w.must(same("writes after SIGTERM", w.awaitQuiet().since(settled), nil))

		w.catchUp()
		if len(w.writes().since(settled)) == 0 {
			w.t.Error("the audit logs do not show this syncer's writes")
		}
	})
}

// writeLog is all that a syncer has written.
type writeLog struct{ tenant, host []lab.Request }

func (l writeLog) since(earlier writeLog) []lab.Request {
	return slices.Concat(l.tenant[len(earlier.tenant):], l.host[len(earlier.host):])
}

func (w *world) writes() writeLog {
	w.t.Helper()
	tenant, host, err := w.syncer.Writes()
	w.must(err)
	return writeLog{tenant: tenant, host: host}
}

// everyWrite is writes with those to the leases.
func (w *world) everyWrite() writeLog {
	w.t.Helper()
	tenant, tenantErr := w.tenant.Writes(w.syncer.TenantIdentity.User)
	host, hostErr := w.host.Writes(w.syncer.HostIdentity.User)
	w.must(errors.Join(tenantErr, hostErr))
	return writeLog{tenant: tenant, host: host}
}

// awaitQuiet waits until the syncer has written nothing for a whole vigil.
func (w *world) awaitQuiet() writeLog {
	w.t.Helper()
	last := w.writes()
	w.await(func(context.Context) error {
		time.Sleep(vigil)
		earlier := last
		last = w.writes()
		return same("the syncer keeps writing", last.since(earlier), nil)
	})
	return last
}
