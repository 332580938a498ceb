// Package catalog names the values formats that volbridge knows, and describes them as JSON Schema.
package catalog

import (
	"github.com/volbridge/volbridge/config/internal/target"
	"github.com/volbridge/volbridge/config/internal/vcluster"
)

// Target is volbridge's settings or a release of vCluster. The zero Target names nothing.
type Target struct{ name string }

// String returns the text that ParseTarget reads as t, or "" for the zero Target.
func (t Target) String() string { return t.name }

// ParseTarget reads "volbridge/v1", or a release such as "vcluster@0.19.5", "vcluster@v0.19" or
// "vcluster@0.20.0-beta.1". It takes a release newer than the known ones, but not an older one.
func ParseTarget(text string) (Target, error) {
	parsed, err := target.Parse(text)
	return Target{parsed.String()}, err
}

// KnownReleases says which releases of vCluster are known, as in "0.15 to 0.37".
func KnownReleases() string { return vcluster.Known().String() }
