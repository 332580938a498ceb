package shape

import (
	"fmt"
	"iter"
	"math/bits"

	"github.com/volbridge/volbridge/config/internal/finding"
)

// Release is the minor version of a 0.x release.
type Release int

// Unversioned is the release to ask for in a format that has only one.
const Unversioned Release = 0

func (r Release) String() string { return fmt.Sprintf("0.%d", int(r)) }

// Releases is a set of releases, up to 0.63.
type Releases uint64

const everyRelease = ^Releases(0)

// Span returns the releases from first to last, inclusive.
func Span(first, last Release) Releases { return everyRelease << first & (everyRelease >> (63 - last)) }

// Only returns the set that holds r alone.
func Only(r Release) Releases { return 1 << r }

// Has reports whether r is in the set.
func (s Releases) Has(r Release) bool { return s&Only(r) != 0 }

// Oldest returns the first release of a set that is not empty.
func (s Releases) Oldest() Release { return Release(bits.TrailingZeros64(uint64(s))) }

// Newest returns the last release of a set that is not empty.
func (s Releases) Newest() Release { return Release(bits.Len64(uint64(s)) - 1) }

// All yields the releases, oldest first.
func (s Releases) All() iter.Seq[Release] {
	return func(yield func(Release) bool) {
		for rest := s; rest != 0 && yield(rest.Oldest()); {
			rest &= rest - 1
		}
	}
}

// String returns the set as runs, such as "0.15 to 0.19 and 0.22".
func (s Releases) String() string {
	var runs []string
	for s != 0 {
		first := s.Oldest()
		last := first
		for s.Has(last + 1) {
			last++
		}
		s &^= Span(first, last)
		if first == last {
			runs = append(runs, first.String())
		} else {
			runs = append(runs, first.String()+" to "+last.String())
		}
	}
	return finding.Join(runs, "and")
}
