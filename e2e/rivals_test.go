package e2e

import (
	"errors"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const toldOfARival = "Another control plane"

// A staging copy is installed from production's values, without --leader-elect, and gets the same manifests.
func TestSecondControlPlaneStaysOutUntilAHandover(t *testing.T) {
	t.Parallel()
	w := privateWorld(t, plain)
	b := w.bindWithData("data")

	staging := w.beside(w.anotherTenant())
	staging.tenant.create(manifest.Namespace(w.namespace))
	staging.start()
	claim := staging.claim("data")
	staging.awaitProblem(claim, toldOfARival)
	staging.awaitExplained("pvc/data", "Stuck (OtherControlPlane)", "volbridge handover")
	w.stays(staging.pending(claim), w.host.untouched(b.HostClaim))
	staging.discard(claim)

	for _, command := range [][]string{{"prune", "--all"}, {"prune", "--all", "--tenant-gone"}, {"recover"}, {"release", "--to", "vcluster"}} {
		w.mentions(staging.refuses(1, append(command, "--yes")...), "nother control plane")
	}

	// Neither syncer's restart lets it in.
	w.stop()
	staging.stop()
	staging.start()
	claim = staging.claim("data")
	staging.awaitProblem(claim, toldOfARival)
	w.holds(staging.pending(claim))
	w.start()
	w.stays(w.intact(b), w.stillBound(b))
	w.must(same("the second control plane's writes to the host", staging.everyWrite().host, nil))

	w.mentions(staging.dryRun("handover"), "--yes")
	staging.asOperator().volbridge("handover", "--yes")
	staging.awaitBack(b)
	w.awaitProblem(b.Claim, toldOfARival)
	w.discard(b.Claim)
	staging.stays(w.intact(b))
	w.mentions(staging.dryRun("handover", "--yes"), "already")
}

// With no right to a Lease there is no sign of life to go by, so the first claim that both want settles it.
func TestSecondControlPlaneWithoutALeaseGivesWay(t *testing.T) {
	t.Parallel()
	w := privateWorld(t, underRole)
	w.awaitLogged("a second control plane")
	b := w.bindWithData("data")

	staging := w.beside(w.anotherTenant())
	staging.tenant.create(manifest.Namespace(w.namespace))
	staging.start()
	claim := staging.claim("data", manifest.OfClass(lab.DefaultClass))
	staging.awaitProblem(claim, toldOfARival)
	w.awaitBack(b)
	staging.discard(claim)
	w.stays(w.intact(b))

	staging.asOperator().volbridge("handover", "--yes")
	staging.claim("data", manifest.OfClass(lab.DefaultClass))
	staging.awaitBack(b)
	w.awaitProblem(b.Claim, toldOfARival)
}

// A restore drill brings a backup up beside the original. Every UID is the same in both.
func TestRestoredCopyBesideTheOriginalStaysOut(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, withBinder, theSuite.host)
	w.startWith("", "--leader-elect")
	w.awaitOffered(hostClasses()...)
	b, other := w.bindWithData("data"), w.bindWithData("other")

	backup, err := w.tenant.BackUp(t.Context())
	w.must(err)
	restored, err := w.tenant.StartCopy(t.Context(), backup)
	w.must(err)
	t.Cleanup(func() { w.must(restored.Close()) })
	w.awaitHeartbeat()
	drill := w.beside(restored)
	drill.startWith("", "--leader-elect")
	drill.tenant.remove(b.Claim.DeepCopy())

	w.stop()
	drill.awaitProblem(other.Claim.DeepCopy(), toldOfARival)
	drill.tenant.awaitGone(b.Claim)
	w.mentions(drill.refuses(1, "prune", "--all", "--yes"), "nother control plane")
	w.startWith("", "--leader-elect")
	w.stays(w.intact(b), w.stillBound(b), w.stillBound(other))
	w.must(same("the copy's writes to the host", drill.everyWrite().host, nil))

	// What was deleted in the drill is not deleted by a later handover either.
	drill.asOperator().volbridge("handover", "--yes")
	drill.awaitBack(other)
	drill.stays(w.intact(b))
	w.awaitProblem(other.Claim, toldOfARival)
}

func (w *world) awaitHeartbeat() {
	w.t.Helper()
	w.must(w.syncer.AwaitHeartbeat(w.t.Context()))
}

func TestHostIsRefusedAsItsOwnTenant(t *testing.T) {
	t.Parallel()
	// The check is by what each cluster holds, so another address or another user does not get past it.
	for _, role := range [][]rbacv1.PolicyRule{nil, lab.ClaimsRole()} {
		options := lab.SyncerOptions{Binary: theSuite.binary, Host: theSuite.host, Tenant: theSuite.host.Plane, Name: theSuite.uniqueName("self"), Role: role}
		check := checker{t}
		syncer, err := theSuite.lab.NewSyncer(t.Context(), options)
		check.must(err)
		_, err = syncer.ProxyTenant()
		check.must(err)

		for _, line := range []string{"status", "explain", "plan", "recover", "prune --all --tenant-gone", "adopt", "release", "handover"} {
			_, err := syncer.Command(t.Context(), strings.Fields(line)...)
			check.must(failsSaying(err, "exit status 1", "the same cluster"))
		}
		check.must(failsSaying(syncer.Start(t.Context(), ""), "exit status 1", "the same cluster"))
		for _, user := range []string{syncer.TenantIdentity.User, syncer.HostIdentity.User} {
			writes, err := theSuite.host.Writes(user)
			check.must(errors.Join(err, same("writes", writes, nil)))
		}
	}
}

func TestFrozenLeaderWritesNothingWhenItWakes(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, theSuite.host)
	w.proxyTenant()
	w.startWith("", "--leader-elect")
	w.awaitOffered(hostClasses()...)

	// The claims wait in its socket, so it wakes to a burst of work.
	w.must(w.syncer.Freeze())
	t.Cleanup(func() { _ = w.syncer.Thaw() })
	var claims []*corev1.PersistentVolumeClaim
	for i := range 20 {
		claims = append(claims, w.claim("data-"+strconv.Itoa(i)))
	}
	follower := w.beside(w.tenant.Plane)
	follower.startWith("", "--leader-elect")
	var bindings []lab.Binding
	for _, claim := range claims {
		bindings = append(bindings, follower.awaitBound(claim))
		w.tenant.remove(claim)
	}
	for _, b := range bindings {
		w.awaitNothingLeft(b)
	}

	before := w.everyWrite()
	w.must(w.syncer.Thaw())
	w.awaitLogged("msg=following")
	follower.stays(w.hasOnly(nil))
	w.must(same("the old leader's writes", w.everyWrite().since(before), nil))
}
