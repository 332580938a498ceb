package lab

import (
	"context"
	"errors"
	"os"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// The classes that every host starts with. All allow expansion.
const (
	// DefaultClass is the host's default. It binds at once, and deletes a disk with its claim.
	DefaultClass = "standard"
	// RetainClass binds at once, and keeps its disks.
	RetainClass = "retained"
	// LocalClass is WaitForFirstConsumer, and ties a disk to the selected node.
	LocalClass = "local"
)

const hostName = "host"

// Host is a control plane with storage.
type Host struct {
	*Plane
	Disks provisioner.Disks
}

// HostOptions describes a host.
type HostOptions struct {
	// BinDir holds the binaries, and so picks the Kubernetes version. The default is $KUBE_BIN.
	BinDir string
}

// StartHost starts a control plane with a provisioner and its classes.
func (l *Lab) StartHost(ctx context.Context, options HostOptions) (*Host, error) {
	plane, err := l.startPlane(ctx, hostName, options.BinDir, hostControllers())
	if err != nil {
		return nil, err
	}
	disks, err := l.StartProvisioner(plane)
	host := &Host{Plane: plane, Disks: disks}
	if err := errors.Join(err, host.createClasses(ctx)); err != nil {
		return nil, errors.Join(err, host.Close())
	}
	return host, nil
}

func (h *Host) createClasses(ctx context.Context) error {
	standard := manifest.Class(DefaultClass, provisioner.Name)
	manifest.MarkDefault(standard)
	retained := manifest.Class(RetainClass, provisioner.Name)
	retained.ReclaimPolicy = new(corev1.PersistentVolumeReclaimRetain)
	local := manifest.Class(LocalClass, provisioner.Name)
	local.VolumeBindingMode = new(storagev1.VolumeBindingWaitForFirstConsumer)
	return h.Create(ctx, standard, retained, local)
}

// StartProvisioner gives a plane storage of its own, until it is closed or recycled.
func (l *Lab) StartProvisioner(plane *Plane) (disks provisioner.Disks, err error) {
	binary, err := l.provisionerBinary()
	if err != nil {
		return disks, err
	}
	if disks.Dir, err = os.MkdirTemp(plane.dir, "disks-"); err != nil {
		return disks, err
	}
	plane.provisioner, err = plane.startServer(binary, "provisioner", "-kubeconfig", plane.Admin.Kubeconfig, "-disks", disks.Dir)
	return disks, err
}
