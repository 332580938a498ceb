package e2e

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func schedulerFindsTheNodeWithRoom(w *world) {
	driver := &storagev1.CSIDriver{
		ObjectMeta: metav1.ObjectMeta{Name: provisioner.Name},
		Spec:       storagev1.CSIDriverSpec{AttachRequired: new(false), StorageCapacity: new(true)},
	}
	withheld := manifest.Class("withheld", provisioner.Name)
	small, roomy := capacity("node-a", lab.LocalClass, "1Gi"), capacity("node-b", lab.LocalClass, "10Gi")
	w.host.create(driver, withheld, capacity("node-c", withheld.Name, "90Gi"), small, roomy)
	for _, node := range []string{"node-a", "node-b", "node-c"} {
		w.addNode(node)
	}
	shown := &storagev1.CSIDriver{ObjectMeta: metav1.ObjectMeta{Name: driver.Name}}
	w.tenant.awaitState(shown, func() error { return same("spec", shown.Spec, driver.Spec) })
	w.awaitCapacities("near node-a 1Gi", "near node-b 10Gi")

	w.must(w.tenant.StartScheduler())
	claim := w.claim("data", manifest.OfClass(nearClass), manifest.OfSize("20Gi"))
	pod := w.pod("", using(claim))
	// A scheduler that knew no capacities would place the pod at once, and one time in three on the right node.
	w.tenant.awaitEvent(pod, corev1.EventTypeWarning, "3 node(s) did not have enough free storage")

	w.host.edit(roomy, func() { roomy.Capacity = new(resource.MustParse("50Gi")) })
	w.tenant.awaitState(pod, func() error { return errors.Join(same("node", pod.Spec.NodeName, "node-b"), w.tenant.CheckAddOns()) })
	w.awaitBoundOn(claim, "node-b")

	w.host.remove(small)
	w.awaitCapacities("near node-b 50Gi")
}

func capacity(node, class, size string) *storagev1.CSIStorageCapacity {
	return &storagev1.CSIStorageCapacity{
		ObjectMeta:       metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: class + "-" + node},
		StorageClassName: class,
		NodeTopology:     &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelHostname: node}},
		Capacity:         new(resource.MustParse(size)),
	}
}

// addNode does what a kubelet does on the host and a node syncer in the tenant, and waits for the node's CSINode.
func (w *world) addNode(name string) {
	w.t.Helper()
	node := manifest.Node(name, 10)
	hostNode := node.DeepCopy()
	w.host.create(hostNode)
	w.tenant.create(node)
	w.tenant.edit(node, func() { node.Spec.Taints = nil })

	onHost := &storagev1.CSINode{
		ObjectMeta: metav1.ObjectMeta{Name: name, OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "Node", Name: name, UID: hostNode.UID}}},
		Spec: storagev1.CSINodeSpec{Drivers: []storagev1.CSINodeDriver{
			{Name: provisioner.Name, NodeID: name, TopologyKeys: []string{corev1.LabelHostname}},
		}},
	}
	w.host.create(onHost)
	shown := &storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: name}}
	// The tenant's garbage collector would delete an object that names the host's node as its owner.
	w.tenant.awaitState(shown, func() error {
		return errors.Join(same("spec", shown.Spec, onHost.Spec), hides(shown, string(hostNode.UID)))
	})
}

// awaitCapacities waits until the tenant has just these, each as "class node size".
func (w *world) awaitCapacities(want ...string) {
	w.t.Helper()
	w.await(func(ctx context.Context) error {
		var list storagev1.CSIStorageCapacityList
		err := w.tenant.Client.List(ctx, &list, client.InNamespace(metav1.NamespaceSystem))
		var got []string
		for _, item := range list.Items {
			got = append(got, item.StorageClassName+" "+item.NodeTopology.MatchLabels[corev1.LabelHostname]+" "+item.Capacity.String())
		}
		slices.Sort(got)
		return errors.Join(err, same("the tenant's capacities", got, want))
	})
}
