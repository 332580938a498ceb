package vcluster

import (
	"cmp"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/volbridge/volbridge/config/internal/shape"
)

// Version is a version of vCluster's chart, which the tables need not cover.
type Version struct{ semver *semver.Version }

// ParseVersion reads a version such as 0.19.5, v0.19 or 0.20.0-beta.1.
func ParseVersion(text string) (Version, error) {
	v, err := semver.NewVersion(text)
	return Version{v}, err
}

// ResolveVersion reads what Helm takes for a version. Of a range it returns the newest known
// release, or else the nearest that is not known.
func ResolveVersion(text string) (Version, bool) {
	if exact, err := semver.StrictNewVersion(trimV(text)); err == nil {
		return Version{exact}, true
	}
	constraint, err := semver.NewConstraint(cmp.Or(text, "*"))
	if err != nil {
		return Version{}, false
	}
	for v := range candidateVersions {
		if constraint.Check(v) {
			return Version{v}, true
		}
	}
	return Version{}, false
}

// candidateVersions yields the known releases, newest first, and then plausible others, oldest first.
func candidateVersions(yield func(*semver.Version) bool) {
	for r := Newest; r >= Oldest; r-- {
		last := lastVersion(r)
		// Helm leaves pre-releases out of a range.
		if last.Prerelease() != "" {
			continue
		}
		for back := range last.Patch() + 1 {
			if !yield(semver.New(0, uint64(r), last.Patch()-back, "", "")) {
				return
			}
		}
	}
	const majors, minors, patches = 2, 100, 20
	for major := range uint64(majors) {
		for minor := range uint64(minors) {
			for patch := range uint64(patches) {
				if !yield(semver.New(major, minor, patch, "", "")) {
					return
				}
			}
		}
	}
}

func trimV(text string) string { return strings.TrimPrefix(text, "v") }

// IsZero reports whether v is no version at all.
func (v Version) IsZero() bool { return v.semver == nil }

// IsOlder reports whether v came before the tables begin.
func (v Version) IsOlder() bool { return v.semver.Major() == 0 && v.semver.Minor() < uint64(Oldest) }

// IsNewer reports whether v came after the tables end.
func (v Version) IsNewer() bool { return v.semver.Major() > 0 || v.semver.Minor() > uint64(Newest) }

// IsSameMinor reports whether v and other differ at most in their patch.
func (v Version) IsSameMinor(other Version) bool {
	return v.semver.Major() == other.semver.Major() && v.semver.Minor() == other.semver.Minor()
}

// Release returns the known release that is nearest to v.
func (v Version) Release() shape.Release {
	if v.IsNewer() {
		return Newest
	}
	return max(shape.Release(v.semver.Minor()), Oldest)
}

// Minor returns the release of v, be it known or not.
func (v Version) Minor() shape.Release { return shape.Release(v.semver.Minor()) }

// String returns v as it was written, without a leading v.
func (v Version) String() string { return trimV(cmp.Or(v.semver.Original(), v.semver.String())) }

// HasPatch reports whether v names one release, and not a minor version as a whole.
func (v Version) HasPatch() bool {
	_, err := semver.StrictNewVersion(v.String())
	return err == nil
}

// Exact returns a version that a wrapper can pin: v, or the newest known version of its release.
func (v Version) Exact() string {
	if v.HasPatch() {
		return v.String()
	}
	return lastVersion(v.Release()).String()
}

// Chart returns the chart of this version.
func (v Version) Chart() Chart {
	return Chart{Release: v.Release(), Label: "vcluster " + v.String(), IsNewer: v.IsNewer()}
}
