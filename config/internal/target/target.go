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
	IsSettings bool
	// Version is zero unless it names a release.
	Version vcluster.Version
}

// Parse reads "volbridge/v1" or "vcluster@VERSION".
func Parse(text string) (Target, error) {
	if text == config.APIVersion {
		return Target{IsSettings: true}, nil
	}
	number, _ := strings.CutPrefix(text, "vcluster@")
	version, err := vcluster.ParseVersion(number)
	switch {
	case err != nil || !strings.Contains(number, "."):
		return Target{}, fmt.Errorf("want %s or a release such as vcluster@0.19.5", config.APIVersion)
	case version.IsOlder():
		return Target{}, fmt.Errorf("the oldest known release is vcluster@%s", vcluster.Oldest)
	}
	return Target{Version: version}, nil
}

// Of returns what a catalog.Target names. That type is public, so it holds only the text.
func Of(public fmt.Stringer) Target {
	// Only the text of the zero Target fails to parse.
	t, _ := Parse(public.String())
	return t
}

// IsZero reports whether t names nothing.
func (t Target) IsZero() bool { return !t.IsSettings && t.Version.IsZero() }

// CheckKnown refuses a release that came after the newest known one.
func (t Target) CheckKnown() error {
	if !t.Version.IsZero() && t.Version.IsNewer() {
		return fmt.Errorf("%s is newer than the known releases, %s: give its chart with --chart", t, vcluster.Known())
	}
	return nil
}

func (t Target) String() string {
	switch {
	case t.IsSettings:
		return config.APIVersion
	case t.IsZero():
		return ""
	}
	return "vcluster@" + t.Version.String()
}
