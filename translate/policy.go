package translate

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/config"
)

// RefusalError says why an object may not reach the host, and what would mend that.
type RefusalError struct {
	Cause  string
	Remedy string
}

func (e *RefusalError) Error() string {
	return e.Cause + " " + e.Remedy
}

// CheckVolume returns a *RefusalError if the policy does not let the tenant put this volume on the host.
func CheckVolume(policy config.Policy, volume *corev1.PersistentVolume) error {
	if err := checkReclaimPolicy(volume); err != nil {
		return err
	}
	source := &volume.Spec.PersistentVolumeSource
	if _, onNode := nodePath(source); !onNode && !slices.Contains(policy.AllowedDrivers, driverOf(source)) {
		return &RefusalError{
			Cause:  fmt.Sprintf("Virtual clusters may not create PVs with the driver %q.", driverOf(source)),
			Remedy: "Add it to policy.allowedDrivers.",
		}
	}
	located := storageOf(volume)
	for _, disk := range located.mounted {
		isAllowed := slices.ContainsFunc(policy.AllowedHostPaths, func(allowed string) bool { return within(disk.Path, allowed) })
		if disk.Place == onNodes && (!isAllowed || !path.IsAbs(disk.Path) || climbs(disk.Path)) {
			return &RefusalError{
				Cause:  fmt.Sprintf("The path %q is not in a directory that virtual clusters may use.", disk.Path),
				Remedy: "Choose another path, or add its directory to policy.allowedHostPaths.",
			}
		}
	}
	if key := kubeletAttribute(source); key != "" {
		located.faulty("its attribute %q is the kubelet's to set", key)
	}
	if located.fault != "" {
		return &RefusalError{
			Cause:  fmt.Sprintf("The PV could reach beyond the virtual cluster: %s.", located.fault),
			Remedy: "Recreate it with that corrected. A driver in policy.allowedDrivers gets only PVs that plainly name their storage.",
		}
	}
	return checkMountOptions(mountOptionsOf(volume))
}

// kubeletAttribute returns an attribute that a driver would take as the kubelet's word on the pod, or "".
func kubeletAttribute(source *corev1.PersistentVolumeSource) string {
	if source.CSI != nil {
		for _, key := range slices.Sorted(maps.Keys(source.CSI.VolumeAttributes)) {
			if hasAnyPrefix(strings.ToLower(key), "csi.storage.k8s.io/ephemeral", "csi.storage.k8s.io/pod.", "csi.storage.k8s.io/serviceaccount.") {
				return key
			}
		}
	}
	return ""
}

func checkReclaimPolicy(volume *corev1.PersistentVolume) error {
	if volume.Spec.PersistentVolumeReclaimPolicy != corev1.PersistentVolumeReclaimRecycle {
		return nil
	}
	return &RefusalError{
		Cause:  "The reclaim policy Recycle is never allowed: it runs a pod on the host.",
		Remedy: "Set spec.persistentVolumeReclaimPolicy to Retain or Delete.",
	}
}

// CheckClass returns a *RefusalError if the policy does not let the tenant put this class on the host.
// repeatsOffer says that an offered class provisions in its place.
func CheckClass(policy config.Policy, class *storagev1.StorageClass, repeatsOffer bool) error {
	switch {
	case repeatsOffer, class.Provisioner == storagevolume.NotSupportedProvisioner:
		return nil
	case !slices.Contains(policy.AllowedProvisioners, class.Provisioner):
		return &RefusalError{
			Cause:  fmt.Sprintf("Virtual clusters may use the provisioner %q only as an offered StorageClass does, and this one repeats none.", class.Provisioner),
			Remedy: "Copy an offered StorageClass, and change only its name or reclaim policy; or add the provisioner to policy.allowedProvisioners.",
		}
	case HasHiddenParameters(class.Parameters):
		return &RefusalError{
			Cause:  fmt.Sprintf("The parameter %s stands for those of an offered StorageClass, and this one repeats none.", hiddenParameter),
			Remedy: "Leave the copy's parameters, mount options and topologies as they were; or write out all parameters, as policy.allowedProvisioners lets you.",
		}
	}
	return checkMountOptions(class.MountOptions)
}

// nodePath returns the directory or device of a source that lies on a node's own file system.
func nodePath(source *corev1.PersistentVolumeSource) (string, bool) {
	switch {
	case source.HostPath != nil:
		return source.HostPath.Path, true
	case source.Local != nil:
		return source.Local.Path, true
	}
	return "", false
}

// within reports whether inner is outer or lies below it, by whole segments.
func within(inner, outer string) bool {
	withSlash := func(p string) string { return strings.TrimSuffix(path.Clean("/"+p), "/") + "/" }
	return strings.HasPrefix(withSlash(inner), withSlash(outer))
}

// driverOf returns a CSI driver's name, or an in-tree source's field name such as "nfs".
func driverOf(source *corev1.PersistentVolumeSource) string {
	if source.CSI != nil {
		return source.CSI.Driver
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(encode(source)), &fields) != nil {
		return ""
	}
	return strings.Join(slices.Sorted(maps.Keys(fields)), "+")
}
