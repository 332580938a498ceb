package vcluster

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/volbridge/volbridge/config/internal/shape"
)

//go:embed moves.tsv
var movesTable string

// move says that from release since on, the key from is called to. An empty to is a removal.
type move struct {
	from, to string
	since    shape.Release
	note     string
	distros  []string
	flag     string
}

func (m move) says(words string) bool { return strings.Contains(m.note, words) }

func (m move) isSecondary() bool { return m.says("also") }

func (m move) holdsFor(distro Distro) bool {
	return m.since != NewLayout || len(m.distros) == 0 || slices.Contains(m.distros, string(distro))
}

// moveIndex finds moves by the key that they start from, in one direction.
type moveIndex struct {
	at map[string][]move
	// below holds, for each section, the releases in which a key inside it moved.
	below map[string]shape.Releases
}

type moveTables struct {
	all      []move
	up, down moveIndex
	byFlag   map[string][]move
	// byOldName finds moves by the last step of the key that they start from.
	byOldName map[string][]move
}

var parsedMoves = sync.OnceValue(parseMoves)

func parseMoves() moveTables {
	// The table describes these two item by item, but each converts only as a whole.
	all := []move{
		{from: "exportKubeConfig.secret", to: "exportKubeConfig.additionalSecrets", since: 24, note: "shape: one secret to a list"},
		{from: autoNodes, to: autoNodes, since: 30, note: "shape: grouped by provider"},
	}
	for row := range rows(movesTable) {
		m := move{from: row[0], to: row[1], since: ParseRelease(row[2]), note: row[3]}
		if strings.HasPrefix(m.from, autoNodes) || strings.Contains(m.from+m.to, shape.AnyItem) {
			continue
		}
		for clause := range strings.SplitSeq(m.note, "; ") {
			if distros, ok := strings.CutPrefix(clause, "distro "); ok {
				m.distros = strings.Split(distros, ",")
			} else if flag, ok := strings.CutPrefix(clause, "flag "); ok {
				m.flag = flag
			}
		}
		all = append(all, m)
	}
	slices.SortStableFunc(all, func(a, b move) int { return cmp.Compare(a.since, b.since) })

	t := moveTables{all: all, up: newMoveIndex(), down: newMoveIndex(), byFlag: map[string][]move{}, byOldName: map[string][]move{}}
	for _, m := range all {
		if m.flag == "" {
			_, name := splitLast(m.from)
			t.byOldName[name] = append(t.byOldName[name], m)
			t.up.add(m.from, m)
		} else {
			t.byFlag[m.flag] = append(t.byFlag[m.flag], m)
		}
		if m.to != "" {
			t.down.add(m.to, m)
		}
	}
	return t
}

func newMoveIndex() moveIndex {
	return moveIndex{at: map[string][]move{}, below: map[string]shape.Releases{}}
}

func (x moveIndex) add(path string, m move) {
	x.at[path] = append(x.at[path], m)
	for section, _ := splitLast(path); section != ""; section, _ = splitLast(section) {
		x.below[section] |= shape.Only(m.since)
	}
}
