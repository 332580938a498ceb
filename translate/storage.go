package translate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// storage is what a volume's source names.
type storage struct {
	// mounted is what a pod sees, and deleted what the driver erases, where that has other names.
	mounted, deleted []Disk
	// fault says why these may not be all that the source reaches. The names then err on the wide side.
	fault string
	// isGuess says that we do not know the driver, which may ignore the attributes that mounted was read from.
	isGuess bool
}

// faulty keeps the first fault.
func (s *storage) faulty(format string, args ...any) {
	s.fault = cmp.Or(s.fault, fmt.Sprintf(format, args...))
}

// mustAgree is for a driver that mounts by the attributes, and deletes by the handle.
func (s *storage) mustAgree() {
	if len(s.deleted) > 0 && !slices.EqualFunc(s.mounted, s.deleted, func(a, b Disk) bool { return a.String() == b.String() }) {
		s.faulty("its volumeHandle names other storage than its volumeAttributes, and the driver deletes by the handle")
	}
}

// csiVolume is a CSI source, with the name of its volume.
type csiVolume struct {
	name string
	*corev1.CSIPersistentVolumeSource
}

// values returns an attribute in each spelling of its key: several drivers ignore the case, so any may be the one that counts.
func (v csiVolume) values(key string) (found []string) {
	for _, given := range slices.Sorted(maps.Keys(v.VolumeAttributes)) {
		if strings.EqualFold(given, key) {
			found = append(found, v.VolumeAttributes[given])
		}
	}
	return found
}

func (v csiVolume) value(key string) string { return cmp.Or(v.values(key)...) }

// handleName is a name of any volume's storage: a kubelet gives two volumes with one handle the same mount.
func (v csiVolume) handleName() Disk { return Disk{Place: "csi " + v.Driver + " " + v.VolumeHandle} }

func (v csiVolume) locate() storage {
	known, isKnown := driverFor(v.CSIPersistentVolumeSource)
	if !isKnown {
		return storage{mounted: guessShares(v), isGuess: true}
	}
	s := known.locate(v)
	if known.marker != "" { // Anyone can write a marker, so it must hide no name.
		s.mounted = append(s.mounted, guessShares(v)...)
	}
	for _, key := range slices.Sorted(maps.Keys(v.VolumeAttributes)) {
		if len(v.values(key)) > 1 {
			s.faulty("its volumeAttributes give %q in two spellings", key)
		}
		if slices.Contains(known.foreignAttributes, strings.ToLower(key)) {
			s.faulty("its attribute %q can lead to others' storage or Secrets", key)
		}
	}
	return s
}

// guessShares reads the attributes that most drivers of file servers have.
func guessShares(v csiVolume) []Disk { return append(nfsDirectories(v, ""), smbDirectories(v, "")...) }

// isMadeOf reports whether text is ASCII letters, digits and the given punctuation, and not empty.
func isMadeOf(text, punctuation string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		isAlphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
		return !isAlphanumeric && !strings.ContainsRune(punctuation, r)
	})
}

// climbs reports whether a path has a step to a parent directory.
func climbs(path string) bool {
	return slices.Contains(strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' }), "..")
}

// field returns the empty string for a field that a handle does not have.
func field(fields []string, i int) string {
	if i < len(fields) {
		return fields[i]
	}
	return ""
}
