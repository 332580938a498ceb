package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// controller makes and deletes disks and snapshots. The ID of each is the name of its directory.
type controller struct {
	csi.UnimplementedControllerServer
	disks, snapshots string
}

func (controller) ControllerGetCapabilities(context.Context, *csi.ControllerGetCapabilitiesRequest) (*csi.ControllerGetCapabilitiesResponse, error) {
	return &csi.ControllerGetCapabilitiesResponse{Capabilities: []*csi.ControllerServiceCapability{
		capability(csi.ControllerServiceCapability_RPC_CREATE_DELETE_VOLUME),
		capability(csi.ControllerServiceCapability_RPC_CREATE_DELETE_SNAPSHOT),
		capability(csi.ControllerServiceCapability_RPC_CLONE_VOLUME),
		capability(csi.ControllerServiceCapability_RPC_EXPAND_VOLUME),
	}}, nil
}

func capability(rpc csi.ControllerServiceCapability_RPC_Type) *csi.ControllerServiceCapability {
	return &csi.ControllerServiceCapability{Type: &csi.ControllerServiceCapability_Rpc{Rpc: &csi.ControllerServiceCapability_RPC{Type: rpc}}}
}

func (c controller) CreateVolume(_ context.Context, request *csi.CreateVolumeRequest) (*csi.CreateVolumeResponse, error) {
	if slices.ContainsFunc(request.VolumeCapabilities, func(wanted *csi.VolumeCapability) bool { return wanted.GetBlock() != nil }) {
		return nil, status.Error(codes.InvalidArgument, "a directory cannot be a block device")
	}
	disk := filepath.Join(c.disks, request.Name)
	var err error
	switch source := request.GetVolumeContentSource(); {
	case source.GetSnapshot() != nil:
		err = copyOnce(disk, filepath.Join(c.snapshots, source.GetSnapshot().SnapshotId))
	case source.GetVolume() != nil:
		err = copyOnce(disk, filepath.Join(c.disks, source.GetVolume().VolumeId))
	default:
		err = os.MkdirAll(disk, 0o755)
	}
	if err != nil {
		return nil, err
	}
	return &csi.CreateVolumeResponse{Volume: &csi.Volume{
		VolumeId:      request.Name,
		CapacityBytes: request.GetCapacityRange().GetRequiredBytes(),
		ContentSource: request.VolumeContentSource,
	}}, nil
}

func (c controller) DeleteVolume(_ context.Context, request *csi.DeleteVolumeRequest) (*csi.DeleteVolumeResponse, error) {
	return &csi.DeleteVolumeResponse{}, removeFrom(c.disks, request.VolumeId)
}

// ControllerExpandVolume has nothing to do to a directory. It leaves a step to the node, as drivers of real disks do.
func (controller) ControllerExpandVolume(_ context.Context, request *csi.ControllerExpandVolumeRequest) (*csi.ControllerExpandVolumeResponse, error) {
	return &csi.ControllerExpandVolumeResponse{CapacityBytes: request.GetCapacityRange().GetRequiredBytes(), NodeExpansionRequired: true}, nil
}

func (c controller) CreateSnapshot(_ context.Context, request *csi.CreateSnapshotRequest) (*csi.CreateSnapshotResponse, error) {
	if err := copyOnce(filepath.Join(c.snapshots, request.Name), filepath.Join(c.disks, request.SourceVolumeId)); err != nil {
		return nil, err
	}
	return &csi.CreateSnapshotResponse{Snapshot: &csi.Snapshot{
		SnapshotId:     request.Name,
		SourceVolumeId: request.SourceVolumeId,
		CreationTime:   timestamppb.Now(),
		ReadyToUse:     true,
	}}, nil
}

func (c controller) DeleteSnapshot(_ context.Context, request *csi.DeleteSnapshotRequest) (*csi.DeleteSnapshotResponse, error) {
	return &csi.DeleteSnapshotResponse{}, removeFrom(c.snapshots, request.SnapshotId)
}

// copyOnce keeps a copy that exists, because a sidecar may repeat its call.
func copyOnce(to, from string) error {
	if _, err := os.Stat(to); err == nil {
		return nil
	}
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		return errors.Join(err, os.RemoveAll(to))
	}
	return nil
}

// removeFrom stays inside the folder, because an ID is whatever an API object says.
func removeFrom(folder, id string) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.RemoveAll(id)
}
