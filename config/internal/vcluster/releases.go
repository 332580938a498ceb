package vcluster

import (
	_ "embed"
	"sync"

	"github.com/Masterminds/semver/v3"

	"github.com/volbridge/volbridge/config/internal/shape"
)

//go:embed releases.tsv
var releasesTable string

// releaseFacts is a row of releases.tsv.
type releaseFacts struct {
	// last is the newest version of the release that the tables were made from.
	last *semver.Version
	// kubernetes is the minor version that each distro runs unless the values name an image.
	kubernetes map[Distro]string
}

var parsedReleases = sync.OnceValue(func() map[shape.Release]releaseFacts {
	facts := map[shape.Release]releaseFacts{}
	for row := range rows(releasesTable) {
		facts[ParseRelease(row[0])] = releaseFacts{
			last:       semver.MustParse(row[1]),
			kubernetes: map[Distro]string{K3s: row[2], K0s: row[3], K8s: row[4], EKS: row[5]},
		}
	}
	return facts
})

// lastVersion returns the newest known version of a known release.
func lastVersion(r shape.Release) *semver.Version { return parsedReleases()[r].last }
