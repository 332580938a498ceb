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
	if dir, onNode := nodePath(source); onNode {
		if path.IsAbs(dir) && slices.ContainsFunc(policy.AllowedHostPaths, func(allowed string) bool { return within(dir, allowed) }) {
			return nil
		}
		return &RefusalError{
			Cause:  fmt.Sprintf("The path %q is not in a directory that virtual clusters may use.", dir),
			Remedy: "Choose another path, or add its directory to policy.allowedHostPaths.",
		}
	}
	if driver := driverOf(source); !slices.Contains(policy.AllowedDrivers, driver) {
		return &RefusalError{
			Cause:  fmt.Sprintf("Virtual clusters may not create PVs with the driver %q.", driver),
			Remedy: "Add it to policy.allowedDrivers.",
		}
	}
	return nil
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
// provisionerOffered says that a host class with the same provisioner is offered to the tenant.
func CheckClass(policy config.Policy, class *storagev1.StorageClass, provisionerOffered bool) error {
	switch {
	case class.Provisioner == storagevolume.NotSupportedProvisioner,
		slices.Contains(policy.AllowedProvisioners, class.Provisioner),
		provisionerOffered && len(class.Parameters) == 0:
		return nil
	case provisionerOffered:
		return &RefusalError{
			Cause:  fmt.Sprintf("Virtual clusters may not give parameters to the provisioner %q.", class.Provisioner),
			Remedy: "Remove the parameters, or add the provisioner to policy.allowedProvisioners.",
		}
	}
	return &RefusalError{
		Cause:  fmt.Sprintf("Virtual clusters may not create StorageClasses with the provisioner %q.", class.Provisioner),
		Remedy: "Add it to policy.allowedProvisioners.",
	}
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
