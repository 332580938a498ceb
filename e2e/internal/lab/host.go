package lab

import (
	"context"
	"errors"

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

// Host is a control plane with storage.
type Host struct {
	*Plane
	Disks provisioner.Disks

	stopProvisioner context.CancelFunc
}

// HostOptions describes a host.
type HostOptions struct {
	// BinDir holds the binaries, and so picks the Kubernetes version. The default is $KUBE_BIN.
	BinDir string
}

// StartHost starts a control plane with a provisioner and its classes.
func (l *Lab) StartHost(ctx context.Context, options HostOptions) (*Host, error) {
	plane, err := l.startPlane(ctx, "host", options.BinDir, hostControllers())
	if err != nil {
		return nil, err
	}
	lifetime, stop := context.WithCancel(l.lifetime)
	host := &Host{Plane: plane, Disks: provisioner.Disks{Dir: plane.path("disks")}, stopProvisioner: stop}
	if err := errors.Join(host.createClasses(ctx), l.startProvisioner(lifetime, plane, host.Disks)); err != nil {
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

// StartProvisioner gives a tenant storage of its own, until the lab ends.
func (l *Lab) StartProvisioner(tenant *Plane) (provisioner.Disks, error) {
	disks := provisioner.Disks{Dir: tenant.path("disks")}
	return disks, l.startProvisioner(l.lifetime, tenant, disks)
}

func (l *Lab) startProvisioner(lifetime context.Context, plane *Plane, disks provisioner.Disks) error {
	binary, err := l.provisionerBinary()
	if err != nil {
		return err
	}
	running, err := l.startProcess(serverCommand(binary, "-kubeconfig", plane.Admin.Kubeconfig, "-disks", disks.Dir), plane.path("provisioner.log"))
	if err != nil {
		return err
	}
	context.AfterFunc(lifetime, running.kill)
	return nil
}

// Close frees the host's processes and memory before the lab ends.
func (h *Host) Close() error {
	h.stopProvisioner()
	return h.Plane.Close()
}
