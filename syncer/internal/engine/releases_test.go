package engine_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// testdata/releases has both clusters as a release's own binary left them on real API servers, and must never be edited.
// Each claim is named for what had been done to it when that syncer stopped.

func objectsOf(t *testing.T, release string, side view.Side) (objects []client.Object) {
	data, err := os.ReadFile(filepath.Join("testdata", "releases", release, side.String()+".yaml"))
	for document := range bytes.SplitSeq(data, []byte("\n---\n")) {
		var meta metav1.TypeMeta
		err = errors.Join(err, yaml.Unmarshal(document, &meta))
		obj := kinds.Table().Of(view.Kind(meta.Kind)).New()
		err, objects = errors.Join(err, yaml.UnmarshalStrict(document, obj)), append(objects, obj)
	}
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

// upgradeFrom starts today's syncer on a release's objects, a moment after they were written.
func upgradeFrom(t *testing.T, release string, under setup) *model {
	sides := map[view.Side][]client.Object{view.Tenant: objectsOf(t, release, view.Tenant), view.Host: objectsOf(t, release, view.Host)}
	for _, obj := range sides[view.Host] {
		time.Sleep(time.Until(obj.GetCreationTimestamp().Time))
	}
	m := newModel(under, kinds.Table())
	t.Cleanup(func() { m.stop() })
	for side, objects := range sides {
		for _, obj := range objects {
			m.put(side, obj)
		}
	}
	for _, host := range m.volumes(view.Host) {
		if m.holderOf(host) == nil {
			m.dismissed.Insert(translate.Referent(host.Spec.ClaimRef).UID)
		}
	}
	m.restart()
	m.settle(false)
	return m
}

func (m *model) diskOf(claim string) *corev1.PersistentVolume {
	for _, volume := range m.volumes(view.Host) {
		if translate.Referent(volume.Spec.ClaimRef).Key() == m.env.Names.HostKey(types.NamespacedName{Namespace: namespace, Name: claim}) {
			return volume
		}
	}
	return nil
}

func (m *model) wantDisks(t *testing.T, exist bool, claims ...string) {
	t.Helper()
	if m.violation != nil {
		t.Fatal(m.violation)
	}
	for _, claim := range claims {
		if got := m.diskOf(claim) != nil; got != exist {
			t.Errorf("the disk of %s exists: %t", claim, got)
		}
	}
}

func TestObjectsOfEachReleaseOpenWhole(t *testing.T) {
	for _, release := range []string{"4e89f2e", "f64e761"} {
		for _, reach := range []string{"read", "patch", "sync"} {
			t.Run(release+" "+reach, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					m := upgradeFrom(t, release, setup{Reach: reach})
					m.wantDisks(t, true, "plain", "noted", "unseen", "retained-orphan", "released")
					m.wantDisks(t, false, "deleting")
					if content := m.contents(view.Tenant)[0]; content.Spec.DeletionPolicy != snapshotv1.VolumeSnapshotContentRetain {
						t.Errorf("the snapshot's pending Retain has become %s", content.Spec.DeletionPolicy)
					}

					recoverOrphans(m, 0, 0)
					m.settle(false)
					for _, name := range []string{"plain", "noted", "unseen", "retained-orphan"} {
						claim := m.claim(view.Tenant, types.NamespacedName{Namespace: namespace, Name: name})
						if claim == nil || claim.Status.Phase != corev1.ClaimBound || claim.Spec.VolumeName != m.diskOf(name).Name {
							t.Fatalf("claim %s is not Bound to its disk: %v", name, claim)
						}
						m.delete(view.Tenant, claim)
					}
					m.delete(view.Tenant, m.snapshots(view.Tenant)[0])
					m.settle(false)
					m.wantDisks(t, true, "noted", "unseen", "retained-orphan", "released")
					m.wantDisks(t, false, "plain")
					if len(m.snapshots(view.Host)) != 1 {
						t.Error("the snapshot was deleted, though Retain was pending")
					}
				})
			})
		}
	}
}

func TestDisksThatAReleaseKeptKeepTheirTime(t *testing.T) {
	for _, undeletes := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			m := upgradeFrom(t, "f64e761", setup{Reach: "patch", KeepDeleted: config.KeepDeleted{For: "1s", UpTo: "1Mi"}})
			kept := m.diskOf("kept")
			time.Sleep(time.Until(m.env.Names.RecordOf(kept).Deleted.Until) - time.Minute)
			m.settle(false)
			m.wantDisks(t, true, "kept", "kept-retained")
			for i, leftover := range m.keptClaims() {
				if undeletes && leftover.Claim.Name == "kept" {
					undeleteClaim(m, i, 0)
				}
			}
			m.settle(false)
			time.Sleep(keptFor)
			m.settle(false)
			m.wantDisks(t, true, "kept-retained")
			if exists := m.volume(view.Host, kept.Name) != nil; exists != undeletes {
				t.Errorf("undeleted: %t, and after its time the kept disk exists: %t", undeletes, exists)
			}
		})
	}
}
