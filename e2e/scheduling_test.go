package e2e

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestClaimWaitsForANodeThatWorks(t *testing.T) {
	inShared(t, core(), func(w *world) {
		claim := w.claim("data", manifest.OfClass(lab.LocalClass))
		w.awaitHostClaim(claim)

		w.tenant.schedule(claim, provisioner.NodeWithoutPath)
		w.tenant.awaitEvent(claim, corev1.EventTypeWarning, provisioner.NoPathMessage)
		w.must(w.pending(claim)(w.t.Context()))

		w.tenant.schedule(claim, "node-b")
		w.awaitBoundOn(claim, "node-b")
	})
}

func TestNodeSelectedAtCreationCrosses(t *testing.T) {
	inShared(t, []setup{plain, withBinder}, func(w *world) {
		w.awaitBoundOn(w.claim("data", manifest.OfClass(lab.LocalClass), manifest.OnNode("node-a")), "node-a")
	})
}

func TestHostSelectsTheNode(t *testing.T) {
	inShared(t, core(), func(w *world) {
		claim := w.claim("data", manifest.OfClass(lab.LocalClass))
		hostClaim := w.awaitHostClaim(claim)

		// Provisioning fails there, which leaves the syncer time to undo the choice.
		w.host.schedule(hostClaim, provisioner.NodeWithoutPath)
		w.stays(w.host.selects(hostClaim, provisioner.NodeWithoutPath))

		w.host.schedule(hostClaim, "node-c")
		w.awaitBoundOn(claim, "node-c")
	})
}

func TestProvisionerWithdrawsTheTenantsNode(t *testing.T) {
	inShared(t, []setup{plain, withBinder}, func(w *world) {
		claim := w.claim("data", manifest.OfClass(lab.LocalClass))
		hostClaim := w.awaitHostClaim(claim)

		// A scheduler may well pick the same node again.
		for range 2 {
			w.tenant.schedule(claim, provisioner.FullNode)
			w.await(w.tenant.selects(claim, ""))
			w.stays(w.tenant.selects(claim, ""), w.host.selects(hostClaim, ""))
		}
		w.tenant.awaitEvent(claim, corev1.EventTypeWarning, provisioner.FullMessage)

		w.tenant.schedule(claim, "node-a")
		w.awaitBoundOn(claim, "node-a")
	})
}

func TestProvisionerWithdrawsTheHostsNode(t *testing.T) {
	inShared(t, []setup{plain, withBinder}, func(w *world) {
		claim := w.claim("data", manifest.OfClass(lab.LocalClass))
		hostClaim := w.awaitHostClaim(claim)

		w.host.schedule(hostClaim, provisioner.FullNode)
		w.await(w.host.selects(hostClaim, ""))
		// The syncer may be taking the node to the tenant still, and from there to the host once more.
		w.catchUp()
		w.await(w.tenant.selects(claim, ""))
		w.await(w.host.selects(hostClaim, ""))
		w.stays(w.tenant.selects(claim, ""), w.host.selects(hostClaim, ""))

		w.host.schedule(hostClaim, "node-a")
		w.awaitBoundOn(claim, "node-a")
	})
}
