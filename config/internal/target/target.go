// Package target names the format that values are meant for.
package target

import (
	"fmt"
	"strings"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/config/internal/vcluster"
)

// Target is volbridge's settings or a release of vCluster. The zero Target names nothing.
type Target struct {
	isSettings bool
	version    vcluster.Version
}

// Parse reads "volbridge/v1" or "vcluster@VERSION".
func Parse(text string) (Target, error) {
	if text == config.APIVersion {
		return Target{isSettings: true}, nil
	}
	number, _ := strings.CutPrefix(text, "vcluster@")
	version, err := vcluster.ParseVersion(number)
	switch {
	case err != nil || !strings.Contains(number, "."):
		return Target{}, fmt.Errorf("want %s or a release such as vcluster@0.19.5", config.APIVersion)
	case version.IsOlder():
		return Target{}, fmt.Errorf("the oldest known release is vcluster@%s", vcluster.Oldest)
	}
	return Target{version: version}, nil
}

// IsZero reports whether t names nothing.
func (t Target) IsZero() bool { return !t.isSettings && t.version.IsZero() }

// IsSettings reports whether t is volbridge/v1.
func (t Target) IsSettings() bool { return t.isSettings }

// IsNewer reports whether t is a release that came after the newest known one.
func (t Target) IsNewer() bool { return !t.version.IsZero() && t.version.IsNewer() }

func (t Target) String() string {
	switch {
	case t.isSettings:
		return config.APIVersion
	case t.IsZero():
		return ""
	}
	return "vcluster@" + t.version.String()
}

// Version returns the release that t names, or zero. It is no method, to keep it out of catalog's API.
func Version(t Target) vcluster.Version { return t.version }
