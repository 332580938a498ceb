package translate

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
)

const redacted = "[hidden]"

// Redact takes out of the host's words what the tenant is not shown of a class and a volume, either of which may be nil,
// and whatever has the form of a credential. A driver that fails to mount quotes its whole command line.
func Redact(text string, class *storagev1.StorageClass, volume *corev1.PersistentVolume) string {
	if text == "" {
		return ""
	}
	hidden := hiddenValues(class, volume)
	slices.SortFunc(hidden, func(a, b string) int { return len(b) - len(a) })
	var oldNew []string
	for _, value := range hidden {
		oldNew = append(oldNew, value, redacted)
	}
	text = strings.NewReplacer(oldNew...).Replace(text)
	if !strings.ContainsAny(text, `=@"`) {
		return text
	}
	text = regexp.MustCompile(`://[^/\s@]+@`).ReplaceAllString(text, "://"+redacted+"@")
	// The value is not consumed, because it may hold the next pair.
	pairs := regexp.MustCompile(`([\w-]+)(?:=|\\?": ?)`).FindAllStringSubmatchIndex(text, -1)
	value := regexp.MustCompile(`^(\\?"[^"]*"|[^\s,]*)`)
	for _, at := range slices.Backward(pairs) {
		if end := at[1]; holdsCredential(text[at[2]:at[3]]) {
			text = text[:end] + value.ReplaceAllLiteralString(text[end:], redacted)
		}
	}
	return text
}

// hiddenValues leaves out plain words and numbers, such as "true" or "4.1", which any message may have.
func hiddenValues(class *storagev1.StorageClass, volume *corev1.PersistentVolume) (values []string) {
	const shortest, longestWord = 4, 12
	add := func(key, value string) {
		isWord := len(value) <= longestWord && isMadeOf(value, "")
		// Many drivers name a disk after its volume, whose name is no secret.
		isKnown := volume != nil && strings.Contains(volume.Name, value)
		if len(value) >= shortest && (holdsCredential(key) || !isWord && !isKnown) {
			values = append(values, value)
		}
	}
	var options []string
	if class != nil {
		options = class.MountOptions
		visible := ShownParameters(class.Name, class.Parameters)
		for key, value := range class.Parameters {
			// A template tells the tenant which annotation is missing.
			if visible[key] != value && !strings.HasPrefix(value, "${pvc.") {
				add(key, value)
			}
		}
	}
	if volume != nil {
		options = slices.Concat(options, mountOptionsOf(volume))
		for key, value := range sourceFields(&volume.Spec.PersistentVolumeSource) {
			add(key, value)
		}
	}
	for _, option := range eachMountOption(options) {
		key, value, _ := strings.Cut(option, "=")
		add(key, value)
	}
	return values
}

// sourceFields returns what says where a volume's data is.
func sourceFields(s *corev1.PersistentVolumeSource) map[string]string {
	switch dir, onNode := nodePath(s); {
	case onNode:
		return map[string]string{"path": dir}
	case s.NFS != nil:
		return map[string]string{"server": s.NFS.Server, "path": s.NFS.Path}
	case s.CSI != nil:
		fields := with(maps.Clone(s.CSI.VolumeAttributes), "volumeHandle", s.CSI.VolumeHandle)
		maps.DeleteFunc(fields, func(key, _ string) bool { return strings.HasPrefix(key, "csi.storage.k8s.io/pv") }) // They name the claim and the volume.
		return fields
	}
	return nil
}
