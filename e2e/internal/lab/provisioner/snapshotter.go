package provisioner

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	snapshotinformers "github.com/kubernetes-csi/external-snapshotter/client/v8/informers/externalversions"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"
)

// The marks by which the snapshot controller and a driver's sidecar take turns.
const (
	contentFinalizer       = "snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection"
	beingDeletedAnnotation = "snapshot.storage.kubernetes.io/volumesnapshot-being-deleted"
)

// snapshotter plays the csi-snapshotter sidecar and the driver behind it.
type snapshotter struct {
	clients Clients
	disks   Disks
}

// StartSnapshotter takes and deletes snapshots until ctx ends. The cluster has the snapshot CRDs.
func StartSnapshotter(ctx context.Context, clients Clients, disks Disks) error {
	// No event says that a hold or a failure has ended.
	const resync = time.Second
	contents := snapshotinformers.NewSharedInformerFactory(clients.Snapshots, resync).Snapshot().V1().VolumeSnapshotContents().Informer()
	s := snapshotter{clients: clients, disks: disks}
	err := onLatestVersion(contents, func(content *snapshotv1.VolumeSnapshotContent) {
		if err := s.sync(ctx, content.DeepCopy()); err != nil {
			klog.FromContext(ctx).Error(err, "Snapshot failed; the next resync tries again", "content", content.Name)
		}
	})
	go contents.RunWithContext(ctx)
	return err
}

func (s snapshotter) sync(ctx context.Context, content *snapshotv1.VolumeSnapshotContent) error {
	switch {
	case content.Spec.Driver != Name:
		return nil
	case content.DeletionTimestamp != nil && metav1.HasAnnotation(content.ObjectMeta, beingDeletedAnnotation):
		return s.letGo(ctx, content)
	case isReady(content):
		return nil
	}
	status, err := s.take(ctx, content)
	if err != nil {
		status.Error = &snapshotv1.VolumeSnapshotError{Message: new(err.Error()), Time: new(metav1.Now())}
	}
	if was := content.Status; was != nil && !*status.ReadyToUse && errorMessage(was) == errorMessage(status) {
		return nil
	}
	content.Status = status
	_, err = s.clients.Snapshots.SnapshotV1().VolumeSnapshotContents().UpdateStatus(ctx, content, metav1.UpdateOptions{})
	return err
}

// take copies the disk only once a hold has ended, so a source that goes too early loses the snapshot.
func (s snapshotter) take(ctx context.Context, content *snapshotv1.VolumeSnapshotContent) (*snapshotv1.VolumeSnapshotContentStatus, error) {
	status := &snapshotv1.VolumeSnapshotContentStatus{ReadyToUse: new(false)}
	if handle := content.Spec.Source.SnapshotHandle; handle != nil {
		info, err := os.Stat(s.disks.SnapshotPath(copyOf(content)))
		if err == nil {
			status.SnapshotHandle, status.ReadyToUse, status.CreationTime = handle, new(true), new(info.ModTime().UnixNano())
		}
		return status, err
	}
	name := filepath.Base(*content.Spec.Source.VolumeHandle)
	if words, err := s.disks.ReadFile(name, snapshotFailureFile); err == nil {
		return status, errors.New(words)
	}
	status.SnapshotHandle = new(s.disks.SnapshotPath(content.Name))
	if _, err := s.disks.ReadFile(name, snapshotHoldFile); err == nil {
		return status, nil
	}
	volume, err := s.clients.Core.CoreV1().PersistentVolumes().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return status, err
	}
	if err := copyOnce(*status.SnapshotHandle, s.disks.Path(name)); err != nil {
		return status, err
	}
	status.ReadyToUse, status.RestoreSize, status.CreationTime = new(true), new(volume.Spec.Capacity.Storage().Value()), new(time.Now().UnixNano())
	return status, nil
}

func (s snapshotter) letGo(ctx context.Context, content *snapshotv1.VolumeSnapshotContent) error {
	at := slices.Index(content.Finalizers, contentFinalizer)
	if at < 0 {
		return nil
	}
	if content.Spec.DeletionPolicy == snapshotv1.VolumeSnapshotContentDelete {
		if err := s.disks.removeSnapshot(copyOf(content)); err != nil {
			return err
		}
	}
	content.Finalizers = slices.Delete(content.Finalizers, at, at+1)
	_, err := s.clients.Snapshots.SnapshotV1().VolumeSnapshotContents().Update(ctx, content, metav1.UpdateOptions{})
	return err
}

// copyOf names the copy that a content stands for. One that was made on a handle has another's.
func copyOf(content *snapshotv1.VolumeSnapshotContent) string {
	return filepath.Base(ptr.Deref(content.Spec.Source.SnapshotHandle, content.Name))
}

func isReady(content *snapshotv1.VolumeSnapshotContent) bool {
	return content.Status != nil && ptr.Deref(content.Status.ReadyToUse, false)
}

func errorMessage(status *snapshotv1.VolumeSnapshotContentStatus) string {
	if status.Error == nil {
		return ""
	}
	return ptr.Deref(status.Error.Message, "")
}
