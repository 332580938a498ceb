package transfer

import (
	"context"
	"fmt"
	"slices"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/kinds/snapshot"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

type objects[T client.Object] map[types.NamespacedName]T

func (o objects[T]) named(name string) T { return o[types.NamespacedName{Name: name}] }

// sight is what the three clusters had a moment ago. A few lists cost less than asking after each disk.
type sight struct {
	volumes, targetVolumes                 objects[*corev1.PersistentVolume]
	hostClaims, sourceClaims, targetClaims objects[*corev1.PersistentVolumeClaim]
	snapshots                              objects[*snapshotv1.VolumeSnapshot]
	contents                               objects[*snapshotv1.VolumeSnapshotContent]
}

// lister reads several collections side by side. A cluster that is not there has none.
type lister struct {
	errgroup.Group
	ctx context.Context
}

func list[T client.Object](l *lister, into *objects[T], api *cluster.API, empty client.ObjectList, namespaces ...string) {
	found := objects[T]{}
	if *into = found; api == nil {
		return
	}
	l.Go(func() error {
		for namespace := range sets.New(namespaces...) {
			add := func(obj client.Object) { found[client.ObjectKeyFromObject(obj)] = obj.(T) }
			if _, err := api.ListEach(l.ctx, empty, add, client.InNamespace(namespace)); err != nil {
				return fmt.Errorf("reading the %s: %w", api.Side.Noun(), err)
			}
		}
		return nil
	})
}

const everywhere = corev1.NamespaceAll

// hostNamespaces returns those that the two tenants have their claims in.
func (t *Transfer) hostNamespaces() []string {
	if t.Source.Names.Naming == config.NamingSame || t.Target.Names.Naming == config.NamingSame {
		return []string{everywhere}
	}
	return []string{t.Source.Names.HostNamespace, t.Target.Names.HostNamespace}
}

func (t *Transfer) hostHasSnapshots() bool { return t.Target.Serves(view.Host, snapshot.Kind) }

func (t *Transfer) look(ctx context.Context) (*sight, error) {
	s, l, host := &sight{}, &lister{ctx: ctx}, t.Target.Host
	list(l, &s.volumes, host, &corev1.PersistentVolumeList{}, everywhere)
	list(l, &s.hostClaims, host, &corev1.PersistentVolumeClaimList{}, t.hostNamespaces()...)
	list(l, &s.targetClaims, t.Target.Tenant, &corev1.PersistentVolumeClaimList{}, everywhere)
	if s.sourceClaims = s.targetClaims; !t.isWithinOneTenant() {
		list(l, &s.sourceClaims, t.Source.Tenant, &corev1.PersistentVolumeClaimList{}, everywhere)
	}
	if slices.ContainsFunc(t.Disks, (*Disk).isInPlace) {
		list(l, &s.targetVolumes, t.Target.Tenant, &corev1.PersistentVolumeList{}, everywhere)
	}
	if t.IsCopy && t.hostHasSnapshots() {
		list(l, &s.snapshots, host, &snapshotv1.VolumeSnapshotList{}, t.hostNamespaces()...)
		list(l, &s.contents, host, &snapshotv1.VolumeSnapshotContentList{}, everywhere)
	}
	return s, l.Wait()
}

// the returns the very object, and not a later one of its name.
func the[T client.Object](all objects[T], id translate.Identity) (found T) {
	if obj, isThere := all[id.Key()]; isThere && obj.GetUID() == id.UID {
		return obj
	}
	return found
}

// diskOf classifies a volume for a tenant.
func (s *sight) diskOf(names translate.Translator, volume *corev1.PersistentVolume) disk.Disk {
	seen := disk.Sight{Host: volume, Record: names.RecordOf(volume), Readable: true, Granted: disk.Edits}
	seen.Made = seen.Record != nil && seen.Record.Volume != nil
	if seen.HostClaim = the(s.hostClaims, translate.Referent(volume.Spec.ClaimRef)); seen.HostClaim != nil {
		seen.ClaimRecord, seen.Custody = names.RecordOf(seen.HostClaim), translate.CustodyOf(seen.HostClaim)
	}
	return disk.Classify(names.Tenant, seen)
}
