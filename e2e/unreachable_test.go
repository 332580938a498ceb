package e2e

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const unreachable = "Unreachable"

func TestClaimsAreToldOfARefusedToken(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, theSuite.host)
	proxy := w.proxyHost()
	awaitToldThenBound := func(name string) {
		t.Helper()
		claim := w.claim(name, manifest.OfClass(lab.DefaultClass))
		w.awaitWarning(claim, unreachable, "credentials")
		proxy.Do(lab.PassThrough)
		w.awaitBound(claim)
	}

	proxy.Do(lab.RefuseToken)
	w.must(w.syncer.Launch(""))
	awaitToldThenBound("at-the-start")

	proxy.Do(lab.RefuseToken)
	awaitToldThenBound("later")
}

func TestClaimsAreToldOfALeaseThatCannotBeHad(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, underRole, theSuite.host)
	w.must(w.syncer.Launch(w.setup.settings(), "--leader-elect"))

	claim := w.claim("data", manifest.OfClass(lab.DefaultClass))
	w.awaitWarning(claim, unreachable, "Lease")
	w.holds(w.host.absent(w.syncer.HostClaim(claim)))
}

// One hang serves a syncer with --leader-elect and one without.
func TestLong_EveryClaimIsToldOfAHungHost(t *testing.T) {
	t.Parallel()
	const promised = 45 * time.Second
	host := privateHost(t)
	alone, elected := idleWorld(t, plain, host), idleWorld(t, plain, host)
	alone.start()
	elected.startWith("", "--leader-elect")
	alone.catchUp()
	elected.catchUp()

	alone.must(host.FreezeAPIServer())
	t.Cleanup(func() { _ = host.ThawAPIServer() })
	waiting := map[*world][]*corev1.PersistentVolumeClaim{alone: alone.claims(40), elected: elected.claims(40)}
	for name, w := range map[string]*world{"alone": alone, "leader-elect": elected} {
		claims := waiting[w]
		w.run(name, func(w *world) {
			for _, claim := range claims {
				if took := w.awaitWarning(claim, unreachable).FirstTimestamp.Sub(claim.CreationTimestamp.Time); took > promised {
					w.t.Fatalf("claim %s was told after %s", claim.Name, took)
				}
			}
		})
	}

	alone.must(host.ThawAPIServer())
	for w, claims := range waiting {
		for _, claim := range claims {
			w.awaitBound(claim)
		}
	}
}
