package translate

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// A copy of a host volume has a source that we made up, with a handle that stands for the host's.

const (
	opaqueHandlePrefix  = "volbridge.io/"
	opaqueDriver        = "host.volbridge.io"
	hostVolumeAttribute = markPrefix + "host-volume"
	handleOption        = "volumeHandle"
)

func opaqueHandle(of string) string {
	return opaqueHandlePrefix + digest(of)[:32]
}

// opaqueSource says CSI only where a kubelet would mount the host's volume as one. Backup tools go by that to choose
// between a snapshot and a copy of the files, and to find those files on the node.
func opaqueSource(host *corev1.PersistentVolume) corev1.PersistentVolumeSource {
	handle, driver := opaqueHandle(host.Name), opaqueDriver
	switch s := host.Spec; {
	case s.CSI != nil:
		driver = s.CSI.Driver
	case s.NFS != nil, s.Local != nil, s.HostPath != nil, s.ISCSI != nil, s.FC != nil, s.CephFS != nil, s.RBD != nil, s.FlexVolume != nil:
		return corev1.PersistentVolumeSource{FlexVolume: &corev1.FlexPersistentVolumeSource{Driver: HostProvisioner, Options: map[string]string{handleOption: handle}}}
	}
	return corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: driver, VolumeHandle: handle}}
}

// opaqueFields returns the handle of a source that opaqueSource made, or "", and its attributes.
func opaqueFields(volume *corev1.PersistentVolume) (handle string, attributes map[string]string) {
	switch s := volume.Spec; {
	case s.CSI != nil:
		handle, attributes = s.CSI.VolumeHandle, s.CSI.VolumeAttributes
	case s.FlexVolume != nil:
		handle, attributes = s.FlexVolume.Options[handleOption], s.FlexVolume.Options
	}
	if !strings.HasPrefix(handle, opaqueHandlePrefix) {
		return "", nil
	}
	return handle, attributes
}

// OpaqueHandleOn returns the handle that we made up for a tenant's volume, or "".
func OpaqueHandleOn(volume *corev1.PersistentVolume) string {
	handle, _ := opaqueFields(volume)
	return handle
}

// HasOpaqueHandle reports whether a tenant's volume has a handle that we made up: it is a copy, or a twin of one.
func HasOpaqueHandle(volume *corev1.PersistentVolume) bool { return OpaqueHandleOn(volume) != "" }
