package e2e

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
)

// The lab's provisioner is built on the library that external provisioners use, so it never sets the phase Failed either.
func TestDiskThatTheHostCannotDeleteIsSeen(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, theSuite.host)
	address, err := theSuite.lab.FreeAddress()
	w.must(err)
	metrics := "http://" + address + "/metrics"
	locked := func(name string) lab.Binding {
		b := w.bindWithData(name)
		w.must(w.disks.WriteFile(b.HostVolume.Name, provisioner.LockFile, ""))
		return b
	}

	w.start()
	deleted := locked("deleted")
	w.discard(deleted.Claim)
	w.awaitWarning(deleted.Volume, "ReclaimFailed", provisioner.LockedMessage)

	// The virtual cluster has no PV for a disk that has expired.
	w.stop()
	w.startWith(w.keeping("{for: 1s}"), "--metrics-addr", address)
	expired := locked("expired")
	w.discard(expired.Claim)
	w.awaitWarning(expired.Claim, "ReclaimFailed", provisioner.LockedMessage)
	w.await(serves(metrics, "volbridge_leaked_disks 2", "volbridge_leaked_bytes 2.147483648e+09"))
	status := w.volbridge("status", "-o", "wide")
	for _, b := range []lab.Binding{deleted, expired} {
		w.mentions(lineAbout(status, b.HostVolume.Name), "ReclaimFailed", provisioner.LockedMessage)
	}
	developer := w.asDeveloper()
	w.await(func(context.Context) error { return developer("status").says(0, "pvc/expired", "ReclaimFailed") })
	w.must(w.fromHost("tenants -o wide --host-namespace "+w.syncer.HostNamespace).says(0, "LEAKED", "2 (2Gi)", provisioner.LockedMessage))

	for _, b := range []lab.Binding{deleted, expired} {
		w.must(os.Remove(filepath.Join(w.disks.Path(b.HostVolume.Name), provisioner.LockFile)))
		w.awaitDestroyed(b)
	}
	w.await(serves(metrics, "volbridge_leaked_disks 0"))
}
