// Package differential makes the same calls on a plain cluster and in a tenant, and compares what a user can then read.
package differential

import (
	"context"
	"errors"
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
)

// Cluster is one side of a comparison, as far as one namespace goes. Volumes and classes that are made by hand
// belong to it if their names end in the namespace's.
type Cluster struct {
	*lab.Plane
	Namespace string
	// syncer is nil on the plain cluster.
	syncer *lab.Syncer
	// aliases gives a provisioned volume a name that is the same on both sides.
	aliases map[string]string
}

// NewCluster returns a side that has seen nothing yet.
func NewCluster(plane *lab.Plane, namespace string) *Cluster {
	return &Cluster{Plane: plane, Namespace: namespace, aliases: map[string]string{}}
}

// NewTenant is NewCluster for a syncer's tenant.
func NewTenant(syncer *lab.Syncer, namespace string) *Cluster {
	c := NewCluster(syncer.Tenant, namespace)
	c.syncer = syncer
	return c
}

// withStorage returns where the storage's own controllers have an object of this namespace.
func (c *Cluster) withStorage(name string) (*lab.Plane, client.ObjectKey) {
	key := client.ObjectKey{Namespace: c.Namespace, Name: name}
	if c.syncer == nil {
		return c.Plane, key
	}
	return c.syncer.Host.Plane, c.syncer.HostClaimKey(key)
}

// DiskOf is the name under which a State has the volume that was provisioned for a claim.
func DiskOf(claim string) string { return "disk-of-" + claim }

// VolumeName returns this cluster's own name for one of a State's volumes.
func (c *Cluster) VolumeName(alias string) string {
	for name, known := range c.aliases {
		if known == alias {
			return name
		}
	}
	return alias
}

// State is what a user can read, by name.
type State struct {
	Claims    map[string]*corev1.PersistentVolumeClaim
	Volumes   map[string]*corev1.PersistentVolume
	Classes   map[string]*storagev1.StorageClass
	Pods      map[string]*corev1.Pod
	Snapshots map[string]*snapshotv1.VolumeSnapshot
}

// Read returns the present state. It has every class, the host's too.
func (c *Cluster) Read(ctx context.Context) (State, error) {
	var claims corev1.PersistentVolumeClaimList
	var volumes corev1.PersistentVolumeList
	var classes storagev1.StorageClassList
	var pods corev1.PodList
	var snapshots snapshotv1.VolumeSnapshotList
	here := client.InNamespace(c.Namespace)
	err := errors.Join(c.Client.List(ctx, &claims, here), c.Client.List(ctx, &volumes), c.Client.List(ctx, &classes),
		c.Client.List(ctx, &pods, here), c.Client.List(ctx, &snapshots, here))

	s := State{
		Claims: byName(claims.Items), Classes: byName(classes.Items), Pods: byName(pods.Items), Snapshots: byName(snapshots.Items),
		Volumes: map[string]*corev1.PersistentVolume{},
	}
	for name, volume := range byName(volumes.Items) {
		if ref := volume.Spec.ClaimRef; ref != nil && ref.Namespace == c.Namespace && strings.HasPrefix(name, "pvc-") && c.aliases[name] == "" {
			c.aliases[name] = DiskOf(ref.Name)
		}
		if alias := c.aliases[name]; alias != "" {
			volume.Name, s.Volumes[alias] = alias, volume
		} else if strings.HasSuffix(name, c.Namespace) {
			s.Volumes[name] = volume
		}
	}
	for _, claim := range s.Claims {
		if alias := c.aliases[claim.Spec.VolumeName]; alias != "" {
			claim.Spec.VolumeName = alias
		}
	}
	return s, err
}

func byName[T any, P interface {
	*T
	client.Object
}](items []T) map[string]P {
	named := map[string]P{}
	for i := range items {
		named[P(&items[i]).GetName()] = &items[i]
	}
	return named
}
