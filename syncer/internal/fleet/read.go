package fleet

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"sync"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"

	"golang.org/x/sync/errgroup"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/kind"
)

// Host is what could be read of a host.
type Host struct {
	// Namespaces are those that were read. With none, all were.
	Namespaces []string
	Leases     []coordinationv1.Lease
	Claims     iter.Seq[*corev1.PersistentVolumeClaim]
	Volumes    iter.Seq[*corev1.PersistentVolume]
	// Snapshots and Contents are nil but in the host controller, and VClusters is empty there.
	Snapshots iter.Seq[*snapshotv1.VolumeSnapshot]
	Contents  iter.Seq[*snapshotv1.VolumeSnapshotContent]
	VClusters []types.NamespacedName
	Paused    sets.Set[types.NamespacedName]
	// Secrets holds the names of the Secrets, in each namespace of which they could be read.
	Secrets func(types.NamespacedName) (exists, isKnown bool)
	// DeleteFailures are what provisioners last said of the volumes that they failed to delete, where that can be read.
	DeleteFailures map[types.UID]string
	// SeesVolumes is false if the volumes could not be read.
	SeesVolumes bool
	Notes       []string
}

const parallelLists = 16

type reader struct {
	api client.Client

	mu      sync.Mutex
	host    Host
	claims  []corev1.PersistentVolumeClaim
	volumes []corev1.PersistentVolume
	denied  map[string][]string
	secrets sets.Set[types.NamespacedName]
}

// ReadHost lists each kind once, whatever the number of tenants. Where that is not allowed it goes through the namespaces
// that can be listed, or else keeps to home. namespaces, if there are any, narrow it from the start.
func ReadHost(ctx context.Context, api client.Client, namespaces []string, home string) (Host, error) {
	r := &reader{api: api, host: Host{Namespaces: namespaces}, denied: map[string][]string{}, secrets: sets.New[types.NamespacedName]()}
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error { return r.readVolumes(groupCtx) })
	group.Go(func() error { return r.readTenants(groupCtx, home) })
	if err := group.Wait(); err != nil {
		return Host{}, err
	}
	for _, resource := range []string{"persistentvolumeclaims", "leases", "secrets", "services", "statefulsets"} {
		r.noteDenied(resource)
	}
	r.host.Claims, r.host.Volumes = each(r.claims), each(r.volumes)
	return r.host, nil
}

func each[T any](items []T) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for i := range items {
			if !yield(&items[i]) {
				return
			}
		}
	}
}

// NotOfNodes leaves out most of a host's Leases.
func NotOfNodes() fields.Selector {
	return fields.OneTermNotEqualSelector("metadata.namespace", corev1.NamespaceNodeLease)
}

// VClusters finds the vClusters of a namespace, or of all, by their Services.
func VClusters(ctx context.Context, host client.Client, namespace string) (found []types.NamespacedName, err error) {
	var services corev1.ServiceList
	err = host.List(ctx, &services, client.InNamespace(namespace), client.MatchingLabels{"app": "vcluster"})
	for _, service := range services.Items {
		if service.Labels["release"] == service.Name {
			found = append(found, client.ObjectKeyFromObject(&service))
		}
	}
	return found, err
}

// list asks for the server's cache, which answers in one piece and costs the datastore nothing.
func (r *reader) list(ctx context.Context, resource, namespace string, into client.ObjectList, selector fields.Selector, keep func()) error {
	err := r.api.List(ctx, into, &client.ListOptions{Namespace: namespace, FieldSelector: selector, Raw: &metav1.ListOptions{ResourceVersion: "0"}})
	return r.settle(resource, namespace, err, keep)
}

// settle keeps what a list has brought, or notes that it was denied.
func (r *reader) settle(resource, namespace string, err error, keep func()) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case apierrors.IsForbidden(err):
		r.denied[resource] = append(r.denied[resource], namespace)
	case err != nil:
		return fmt.Errorf("listing the host's %s: %w", resource, err)
	default:
		keep()
	}
	return nil
}

func (r *reader) isDenied(resource, namespace string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Contains(r.denied[resource], namespace) || slices.Contains(r.denied[resource], metav1.NamespaceAll)
}

func (r *reader) readVolumes(ctx context.Context) error {
	var volumes corev1.PersistentVolumeList
	err := r.list(ctx, "persistentvolumes", metav1.NamespaceAll, &volumes, nil, func() { r.volumes, r.host.SeesVolumes = volumes.Items, true })
	if err != nil || !slices.ContainsFunc(volumes.Items, func(volume corev1.PersistentVolume) bool {
		return volume.Status.Phase == corev1.VolumeReleased && volume.Spec.PersistentVolumeReclaimPolicy != disk.Retain
	}) {
		return err
	}
	if r.host.DeleteFailures, err = cluster.DeleteFailures(ctx, r.api, client.MatchingFields{"reason": disk.FailedDeleteReason}); apierrors.IsForbidden(err) {
		return nil // A leak then shows by its age.
	}
	return err
}

func (r *reader) readTenants(ctx context.Context, home string) error {
	if len(r.host.Namespaces) == 0 {
		if err := r.readNamespace(ctx, metav1.NamespaceAll); err != nil || !r.isDenied("persistentvolumeclaims", metav1.NamespaceAll) {
			return err
		}
		var all corev1.NamespaceList
		r.host.Namespaces = []string{home}
		err := r.list(ctx, "namespaces", metav1.NamespaceAll, &all, nil, func() {
			r.host.Namespaces = nil
			for _, namespace := range all.Items {
				r.host.Namespaces = append(r.host.Namespaces, namespace.Name)
			}
		})
		if err != nil {
			return err
		}
		if r.isDenied("namespaces", metav1.NamespaceAll) {
			r.host.Notes = append(r.host.Notes, fmt.Sprintf("These credentials may not list the whole host, so only namespace %s was read. Name others with --host-namespace.", home))
		}
		r.mu.Lock()
		delete(r.denied, "persistentvolumeclaims")
		r.mu.Unlock()
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelLists)
	for _, namespace := range r.host.Namespaces {
		group.Go(func() error { return r.readNamespace(ctx, namespace) })
	}
	return group.Wait()
}

func (r *reader) readNamespace(ctx context.Context, namespace string) error {
	var claims corev1.PersistentVolumeClaimList
	err := r.list(ctx, "persistentvolumeclaims", namespace, &claims, nil, func() { r.claims = append(r.claims, claims.Items...) })
	if err != nil || r.isDenied("persistentvolumeclaims", namespace) {
		return err
	}
	var leases coordinationv1.LeaseList
	vClusters, servicesErr := VClusters(ctx, r.api, namespace)
	var paused sets.Set[types.NamespacedName]
	var workloadsErr error
	if len(vClusters) > 0 {
		paused, workloadsErr = PausedVClusters(ctx, r.api, namespace)
	}
	// Of Secrets only the names are asked for. Helm's own, which are most, have another type.
	secrets := metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "SecretList"}}
	return cmp.Or(
		r.settle("services", namespace, servicesErr, func() { r.host.VClusters = append(r.host.VClusters, vClusters...) }),
		r.settle("statefulsets", namespace, workloadsErr, func() { r.host.Paused = r.host.Paused.Union(paused) }),
		r.list(ctx, "leases", namespace, &leases, NotOfNodes(), func() { r.host.Leases = append(r.host.Leases, leases.Items...) }),
		r.list(ctx, "secrets", namespace, &secrets, fields.OneTermNotEqualSelector("type", "helm.sh/release.v1"), func() {
			for _, secret := range secrets.Items {
				r.secrets.Insert(client.ObjectKeyFromObject(&secret))
			}
			r.host.Secrets = func(key types.NamespacedName) (bool, bool) {
				return r.secrets.Has(key), !r.isDenied("secrets", key.Namespace)
			}
		}),
	)
}

func (r *reader) noteDenied(resource string) {
	denied := slices.Sorted(slices.Values(r.denied[resource]))
	if len(denied) == 0 {
		return
	}
	where := ""
	if denied[0] != metav1.NamespaceAll {
		where = " in " + kind.Listed(denied)
	}
	effect := map[string]string{
		"persistentvolumeclaims": "any virtual cluster there is left out",
		"leases":                 "the syncers there are unknown",
		"services":               "vClusters that do not have volbridge are not listed",
		"statefulsets":           "a paused vCluster cannot be told from one whose syncer has stopped",
		"secrets":                "a departed virtual cluster cannot be told from one whose syncer has stopped",
	}[resource]
	r.host.Notes = append(r.host.Notes, fmt.Sprintf("These credentials may not list %s%s, so %s.", resource, where, effect))
	if resource == "persistentvolumeclaims" {
		r.host.Namespaces = slices.DeleteFunc(r.host.Namespaces, func(namespace string) bool { return slices.Contains(denied, namespace) })
		r.volumes = slices.DeleteFunc(r.volumes, func(corev1.PersistentVolume) bool { return len(r.host.Namespaces) == 0 })
	}
}
