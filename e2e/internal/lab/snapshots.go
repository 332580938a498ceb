package lab

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// The snapshot classes of a host that has snapshots.
const (
	// DefaultSnapshotClass is the host's default, and deletes a copy with its snapshot.
	DefaultSnapshotClass = "snapshots"
	// RetainSnapshotClass keeps its copies.
	RetainSnapshotClass = "kept-snapshots"
)

const snapshotClientModule = "github.com/kubernetes-csi/external-snapshotter/client/v8"

// EnableSnapshots gives the host the snapshot CRDs, the controller, the driver's part and its classes.
func (h *Host) EnableSnapshots(ctx context.Context) error {
	if err := h.InstallSnapshotCRDs(ctx); err != nil {
		return err
	}
	standard := manifest.SnapshotClass(DefaultSnapshotClass, provisioner.Name, snapshotv1.VolumeSnapshotContentDelete)
	standard.Annotations = map[string]string{manifest.DefaultSnapshotClassAnnotation: "true"}
	if err := h.Create(ctx, standard, manifest.SnapshotClass(RetainSnapshotClass, provisioner.Name, snapshotv1.VolumeSnapshotContentRetain)); err != nil {
		return err
	}
	driver, err := h.lab.provisionerBinary()
	if err != nil {
		return err
	}
	if err := h.startAddOn(driver, "snapshotter", "-snapshotter", "-kubeconfig", h.Admin.Kubeconfig, "-disks", h.Disks.Dir); err != nil {
		return err
	}
	return h.StartSnapshotController()
}

// StartSnapshotController runs Kubernetes' snapshot controller. It waits for the CRDs by itself.
func (p *Plane) StartSnapshotController() error {
	binary, err := p.lab.snapshotControllerBinary()
	if err != nil {
		return err
	}
	return p.startAddOn(binary, "snapshot-controller", "-kubeconfig", p.Admin.Kubeconfig)
}

// InstallSnapshotCRDs applies the CRDs as their makers publish them, and waits until they are served.
func (p *Plane) InstallSnapshotCRDs(ctx context.Context) error {
	if err := p.installCRDs(ctx, SnapshotCRDs()...); err != nil {
		return err
	}
	return Eventually(ctx, startTimeout, p.ServesSnapshots)
}

// InstallGroupSnapshotCRD applies the CRD of VolumeGroupSnapshots, and does not wait.
func (p *Plane) InstallGroupSnapshotCRD(ctx context.Context) error {
	crd := &apiextensionsv1.CustomResourceDefinition{}
	crd.Name = "volumegroupsnapshots.groupsnapshot.storage.k8s.io"
	return p.installCRDs(ctx, crd)
}

func (p *Plane) installCRDs(ctx context.Context, crds ...*apiextensionsv1.CustomResourceDefinition) error {
	dir, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", snapshotClientModule).Output()
	if err != nil {
		return fmt.Errorf("find %s: %w", snapshotClientModule, err)
	}
	for _, crd := range crds {
		plural, group, _ := strings.Cut(crd.Name, ".")
		text, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "config", "crd", group+"_"+plural+".yaml"))
		if err != nil {
			return err
		}
		if err := yaml.Unmarshal(text, crd); err != nil {
			return fmt.Errorf("read the CRD %s: %w", crd.Name, err)
		}
		if err := p.Create(ctx, crd); err != nil {
			return err
		}
	}
	return nil
}

// ServesSnapshots fails unless each of the snapshot kinds can be listed.
func (p *Plane) ServesSnapshots(ctx context.Context) error {
	for _, list := range []client.ObjectList{&snapshotv1.VolumeSnapshotClassList{}, &snapshotv1.VolumeSnapshotContentList{}, &snapshotv1.VolumeSnapshotList{}} {
		if err := p.Client.List(ctx, list, client.Limit(1)); err != nil {
			return fmt.Errorf("the %s does not serve snapshots: %w", p, err)
		}
	}
	return nil
}

// SnapshotCRDs returns objects with only the names of the three CRDs.
func SnapshotCRDs() []*apiextensionsv1.CustomResourceDefinition {
	var crds []*apiextensionsv1.CustomResourceDefinition
	for _, plural := range []string{"volumesnapshotclasses", "volumesnapshotcontents", "volumesnapshots"} {
		crd := &apiextensionsv1.CustomResourceDefinition{}
		crd.Name = plural + "." + snapshotv1.GroupName
		crds = append(crds, crd)
	}
	return crds
}
