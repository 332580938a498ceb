package translate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// reachesElsewhere reports whether a mount option has the node mount or read something that the source does not name.
func reachesElsewhere(option string) bool {
	switch option {
	case "bind", "rbind", "move", "remount", "loop", "helper", "uhelper", "lowerdir", "upperdir", // Any mount.
		"device", "journal_dev", "journal_path", "logdev", "rtdev", // A second device of the node.
		"addr", "mountaddr", "mounthost", "ip", "unc", "target", "path", "prefixpath", "accesspoint", "mounttargetip", // Another server or directory.
		"cred", "credentials", "secretfile", "keyring", "conf": // A file of the node.
		return true
	}
	return strings.HasPrefix(option, "x-mount.")
}

// eachMountOption returns options one by one. An entry may hold several.
func eachMountOption(entries []string) []string {
	return strings.Split(strings.Join(entries, ","), ",")
}

func checkMountOptions(entries []string) error {
	for _, option := range eachMountOption(entries) {
		name, _, _ := strings.Cut(option, "=")
		if reachesElsewhere(strings.ToLower(strings.Trim(name, "\"' \t\n"))) {
			return &RefusalError{
				Cause:  fmt.Sprintf("The mount option %q can reach other storage, or a node's files, so it is not sent to the host.", name),
				Remedy: "Remove it. Neither policy.allowedDrivers nor policy.allowedProvisioners allows it.",
			}
		}
	}
	return nil
}

// mountOptionsOf returns a volume's mount options, from each place where a kubelet or a driver looks for them.
func mountOptionsOf(volume *corev1.PersistentVolume) []string {
	options := append(slices.Clone(volume.Spec.MountOptions), volume.Annotations[corev1.MountOptionAnnotation])
	if csi := volume.Spec.CSI; csi != nil {
		for _, key := range slices.Sorted(maps.Keys(csi.VolumeAttributes)) {
			if strings.HasSuffix(strings.ToLower(key), "mountoptions") {
				options = append(options, csi.VolumeAttributes[key])
			}
		}
	}
	return options
}

// CheckMountOptions returns a *RefusalError if FollowVolume keeps an edit of a volume's mount options from the host.
func CheckMountOptions(volume, host *corev1.PersistentVolume) error {
	if slices.Equal(mountOptionsOf(volume), mountOptionsOf(host)) {
		return nil
	}
	return checkMountOptions(append(slices.Clone(volume.Spec.MountOptions), volume.Annotations[corev1.MountOptionAnnotation]))
}

// withMountOptionsOf returns a copy of a volume that is mounted as another is.
func withMountOptionsOf(volume, other *corev1.PersistentVolume) *corev1.PersistentVolume {
	volume = volume.DeepCopy()
	volume.Spec.MountOptions = other.Spec.MountOptions
	delete(volume.Annotations, corev1.MountOptionAnnotation)
	if options, found := other.Annotations[corev1.MountOptionAnnotation]; found {
		volume.Annotations = with(volume.Annotations, corev1.MountOptionAnnotation, options)
	}
	return volume
}
