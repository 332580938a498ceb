// Package provisioner is the lab's storage driver. Its disks are directories, and it answers at once.
package provisioner

import (
	"context"
	"errors"
	"os"
	"time"

	snapshotclient "github.com/kubernetes-csi/external-snapshotter/client/v8/clientset/versioned"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/sig-storage-lib-external-provisioner/v13/controller"
)

// Name is the provisioner's in a class, and the CSI driver's in a volume.
const Name = "disks.lab.volbridge.io"

// Nodes on which provisioning fails. Any other name works, with no Node object.
const (
	// NodeWithoutPath fails with NoPathMessage, and is tried again.
	NodeWithoutPath = "node-without-path"
	// FullNode fails with FullMessage, and the selected node is withdrawn for the scheduler to pick again.
	FullNode = "full-node"
)

// The provisioner's own words.
const (
	NoPathMessage = "no storage path is configured on node " + NodeWithoutPath
	FullMessage   = "no space is left on node " + FullNode
)

// PathPattern is the class parameter that names directories on a file server, as local-path and nfs-subdir do.
// ${namespace} and ${name} are the claim's, and any other ${key} is one of its annotations.
const PathPattern = "pathPattern"

// retryPeriod is the longest wait before failed work is tried again.
const retryPeriod = 5 * time.Second

// Clients reach one cluster, which need not have the snapshot CRDs.
type Clients struct {
	Core      kubernetes.Interface
	Snapshots snapshotclient.Interface
}

// Start runs the provisioner and its resizer until ctx ends.
func Start(ctx context.Context, clients Clients, disks Disks) error {
	client := clients.Core
	claims := informers.NewSharedInformerFactory(client, retryPeriod).Core().V1().PersistentVolumeClaims().Informer()
	if err := startResizer(ctx, client, disks, claims); err != nil {
		return err
	}
	provisioning := controller.NewProvisionController(ctx, client, Name, &driver{clients: clients, disks: disks},
		controller.ClaimsInformer(claims),
		controller.LeaderElection(false),
		controller.AddFinalizer(true),
		controller.FailedProvisionThreshold(0),
		controller.FailedDeleteThreshold(0),
		controller.RateLimiter(workqueue.NewTypedItemExponentialFailureRateLimiter[string](250*time.Millisecond, retryPeriod)),
	)
	go claims.RunWithContext(ctx)
	go provisioning.Run(ctx)
	return nil
}

type driver struct {
	clients Clients
	disks   Disks
}

var _ controller.BlockProvisioner = (*driver)(nil)

func (d *driver) SupportsBlock(context.Context) bool { return true }

func (d *driver) Provision(ctx context.Context, options controller.ProvisionOptions) (*corev1.PersistentVolume, controller.ProvisioningState, error) {
	switch {
	case options.SelectedNodeName == NodeWithoutPath:
		return nil, controller.ProvisioningFinished, errors.New(NoPathMessage)
	case options.SelectedNodeName == FullNode:
		return nil, controller.ProvisioningReschedule, errors.New(FullMessage)
	case options.PVC.Spec.Selector != nil:
		// As with every CSI driver.
		return nil, controller.ProvisioningFinished, errors.New("a claim with a selector cannot be provisioned")
	}
	if pattern := options.StorageClass.Parameters[PathPattern]; pattern != "" {
		volume, err := d.provisionDirectory(pattern, options)
		return volume, controller.ProvisioningFinished, err
	}
	source, err := d.sourceDir(ctx, options.PVC)
	if err != nil {
		return nil, controller.ProvisioningFinished, err
	}
	attributes, err := attributesOf(ctx, d.clients.Core, options.PVC)
	if err != nil {
		return nil, controller.ProvisioningFinished, err
	}
	if err := errors.Join(d.disks.create(options.PVName, source), d.disks.tune(options.PVName, attributes)); err != nil {
		return nil, controller.ProvisioningFinished, err
	}
	return d.volumeFor(options), controller.ProvisioningFinished, nil
}

func (d *driver) provisionDirectory(pattern string, options controller.ProvisionOptions) (*corev1.PersistentVolume, error) {
	values := labels.Merge(options.PVC.Annotations, labels.Set{"namespace": options.PVC.Namespace, "name": options.PVC.Name})
	directory, err := d.disks.createIn(options.PVName, os.Expand(pattern, values.Get))
	volume := d.volumeFor(options)
	volume.Spec.PersistentVolumeSource = corev1.PersistentVolumeSource{NFS: &corev1.NFSVolumeSource{Server: "files.invalid", Path: directory}}
	return volume, err
}

func (d *driver) Delete(_ context.Context, volume *corev1.PersistentVolume) error {
	return d.disks.remove(volume.Name)
}

func (d *driver) volumeFor(options controller.ProvisionOptions) *corev1.PersistentVolume {
	claim := options.PVC.Spec
	volume := &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: options.PVName},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:                      diskCapacity(claim.Resources.Requests.Storage()),
			AccessModes:                   claim.AccessModes,
			VolumeMode:                    claim.VolumeMode,
			VolumeAttributesClassName:     claim.VolumeAttributesClassName,
			PersistentVolumeReclaimPolicy: *options.StorageClass.ReclaimPolicy,
			MountOptions:                  options.StorageClass.MountOptions,
			PersistentVolumeSource: corev1.PersistentVolumeSource{
				CSI: &corev1.CSIPersistentVolumeSource{Driver: Name, VolumeHandle: d.disks.Path(options.PVName)},
			},
		},
	}
	if options.SelectedNodeName != "" {
		volume.Spec.NodeAffinity = NodeAffinity(options.SelectedNodeName)
	}
	return volume
}

// NodeAffinity is what a volume provisioned for that node has.
func NodeAffinity(node string) *corev1.VolumeNodeAffinity {
	return &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{
			MatchExpressions: []corev1.NodeSelectorRequirement{
				{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{node}},
			},
		}},
	}}
}

// diskCapacity rounds up to whole GiB as cloud disks do, so that a real capacity can be told from a request.
func diskCapacity(request *resource.Quantity) corev1.ResourceList {
	const gibibyte = 1 << 30
	size := (request.Value() + gibibyte - 1) / gibibyte * gibibyte
	return corev1.ResourceList{corev1.ResourceStorage: *resource.NewQuantity(size, resource.BinarySI)}
}
