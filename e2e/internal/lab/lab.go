// Package lab runs real Kubernetes control planes and the volbridge binary on loopback.
//
// Every process and file belongs to a [Lab], and goes when it is closed or when the program ends, however it ends.
//
// # Planes
//
// A [Plane] is etcd, an API server with RBAC and an audit log, and a controller manager. It has no kubelet, so pods never
// run, and a test selects a claim's node itself unless it calls [Plane.StartScheduler]. A host runs Kubernetes' volume
// binder and resource quota. A tenant runs the binder only if its [TenantOptions] say so.
//
// Starting a plane takes about five seconds of CPU, so [Plane.Recycle] empties one for the next test. Its kube-system keeps
// its UID and its revisions go on counting: a test that needs a new datastore calls [Plane.Wipe].
//
// # Storage
//
// The host's provisioner makes a directory for each disk, rounds sizes up to whole GiB, clones by copying, and resizes.
//
//   - The class "standard" is the default and says Delete, "retained" says Retain, and "local" waits for the first consumer.
//   - Provisioning fails on the node "node-without-path". On "full-node" the selected node is also withdrawn.
//   - A resize past 100Gi fails, as does an attributes class whose "iops" is no number.
//   - A class's "pathPattern" makes disks share directories, and a file ".locked" on a disk makes its deletion fail.
//   - [Host.EnableSnapshots] starts Kubernetes' snapshot controller, with the classes "snapshots" and "kept-snapshots".
//
// # Faults
//
//   - Stop, kill or freeze the syncer: [Syncer.Stop], [Syncer.Kill], [Syncer.Freeze].
//   - Take an API server away, or hang it: [Plane.StopAPIServer], [Plane.FreezeAPIServer].
//   - Lose or roll back a datastore: [Plane.Wipe], [Plane.BackUp], [Plane.Restore].
//   - Change or refuse writes: [Plane.StartWebhook], [Proxy.Do].
//   - Break watches and lists: [Proxy.HoldWatch], [Proxy.StallWatches], [Proxy.FailLists], [Plane.Compact].
//   - Take a right away: [Syncer.AsServiceAccount], then [Grant.Revoke].
//   - Add a neighbour, or a second control plane under one name: [Syncer.Neighbour], [Plane.StartCopy], [Syncer.Beside].
//   - Add vCluster's controller of fake volumes, or the host controller: [StartFakeVolumes], [Syncer.NewController].
//
// [Syncer.Writes] and [Plane.Requests] show what the syncer asked for.
package lab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/textlogger"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// BinDirVariable names the folder that holds etcd, kube-apiserver and kube-controller-manager.
const BinDirVariable = "KUBE_BIN"

// OldBinDirVariable names a folder like that of [BinDirVariable], with the oldest Kubernetes release that we support.
const OldBinDirVariable = "OLD_KUBE_BIN"

// OldBinDir returns the folder that [OldBinDirVariable] names.
func OldBinDir() (string, error) {
	if dir := os.Getenv(OldBinDirVariable); dir != "" {
		return dir, nil
	}
	return "", fmt.Errorf("%s is not set: go through make, or see docs/contributing/lab.md", OldBinDirVariable)
}

// Lab owns control planes and syncers. Its methods may be called concurrently.
type Lab struct {
	dir       string
	memoryDir string
	janitor   *janitor
	pace      pace

	// lifetime ends the builds that are under way.
	lifetime context.Context
	end      context.CancelFunc

	// provisionerBinary builds the provisioner when the first host needs it.
	provisionerBinary func() (string, error)
	// snapshotControllerBinary does the same for the snapshot controller.
	snapshotControllerBinary func() (string, error)
	gateFlagsByBinDir        sync.Map

	mu   sync.Mutex
	held []io.Closer
	// spares are empty planes that wait to be used again.
	spares []*Plane
}

// New returns an empty lab. It takes over the client libraries' process-wide loggers, so a program has one lab at a time.
func New() (*Lab, error) {
	dir, err := os.MkdirTemp("", "volbridge-lab-")
	if err != nil {
		return nil, err
	}
	l := &Lab{dir: dir, memoryDir: memoryDirFor(dir), pace: hurried()}
	if l.janitor, err = startJanitor(l.dir, l.memoryDir); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	l.lifetime, l.end = context.WithCancel(context.Background())
	l.provisionerBinary = sync.OnceValues(func() (string, error) { return l.build(l.lifetime, "e2e/internal/lab/provisioner/serve") })
	l.snapshotControllerBinary = sync.OnceValues(func() (string, error) { return l.build(l.lifetime, "e2e/internal/lab/snapshotcontroller") })
	if err := errors.Join(os.Mkdir(l.memoryDir, 0o700), l.captureLibraryLogs()); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// Dir is a folder that is removed with the lab.
func (l *Lab) Dir() string { return l.dir }

// Close returns once the lab's processes and files are gone.
func (l *Lab) Close() error {
	l.end()
	l.mu.Lock()
	defer l.mu.Unlock()
	var errs []error
	for _, held := range l.held {
		errs = append(errs, held.Close())
	}
	l.held = nil
	return errors.Join(append(errs, l.janitor.cleanUp())...)
}

func (l *Lab) holdUntilClose(c io.Closer) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.held = append(l.held, c)
}

// captureLibraryLogs keeps the provisioner's chatter out of test and demo output.
func (l *Lab) captureLibraryLogs() error {
	file, err := os.Create(filepath.Join(l.dir, "lab.log"))
	if err != nil {
		return err
	}
	l.holdUntilClose(file)
	logger := textlogger.NewLogger(textlogger.NewConfig(textlogger.Output(file)))
	klog.SetLogger(logger)
	ctrllog.SetLogger(logger)
	return nil
}

// memoryDirFor places datastores where a sync costs nothing, if there is room: each etcd reserves 128 MiB,
// which is more than a container's usual /dev/shm.
func memoryDirFor(dir string) string {
	const sharedMemory, neededBytes = "/dev/shm", 4 << 30
	var fs unix.Statfs_t
	if unix.Statfs(sharedMemory, &fs) != nil || fs.Bavail*uint64(fs.Bsize) < neededBytes {
		return filepath.Join(dir, "datastores")
	}
	return filepath.Join(sharedMemory, filepath.Base(dir))
}

// findBinaries checks the given folder, or the one in the environment if it is empty.
func findBinaries(dir string) (string, error) {
	if dir == "" {
		dir = os.Getenv(BinDirVariable)
	}
	if dir == "" {
		return "", fmt.Errorf("%s is not set: go through make, or run: export %[1]s=$(e2e/tools/install.sh kubernetes)", BinDirVariable)
	}
	for _, name := range []string{etcdBinary, apiServerBinary, controllerManagerBinary} {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			return "", fmt.Errorf("the lab needs %s: %w", name, err)
		}
	}
	return dir, nil
}
