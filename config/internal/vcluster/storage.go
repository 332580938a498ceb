package vcluster

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// lastWithAllStorage is the newest release that has every storage key, snapshots included.
const lastWithAllStorage shape.Release = 35

// storageSections lists what vCluster syncs for storage, in the new layout.
func storageSections() []string {
	return []string{
		"sync.toHost.persistentVolumeClaims", "sync.toHost.persistentVolumes", "sync.toHost.storageClasses",
		"sync.toHost.volumeSnapshots", "sync.toHost.volumeSnapshotContents",
		"sync.fromHost.events", "sync.fromHost.storageClasses", "sync.fromHost.volumeSnapshotClasses",
		"sync.fromHost.csiDrivers", "sync.fromHost.csiNodes", "sync.fromHost.csiStorageCapacities",
	}
}

// Storage is what vCluster values say about storage, in the terms of volbridge's settings.
type Storage struct {
	Settings *yamltree.Node
	Readings []Reading
	// Findings holds errors for what may have been meant as a storage setting, and warnings for
	// the storage values that volbridge has no setting for.
	Findings []finding.Finding
}

// Reading says which key of the values gave a setting.
type Reading struct {
	From, To yamltree.Path
	Pos      yamltree.Pos
	Value    *yamltree.Node
}

func (r Reading) String() string {
	value, _ := json.Marshal(r.Value.Plain()) // Plain values always encode.
	return fmt.Sprintf("%s is read as %s: %s", r.From, r.To, value)
}

// ReadStorage picks out of values, in either layout, each setting that format spells as vCluster does.
func ReadStorage(values *yamltree.Node, format *shape.Key) Storage {
	if LooksLikeParent(values) {
		s := readStorage(values.Get("vcluster"), format)
		for i, reading := range s.Readings {
			s.Readings[i].From = slices.Concat(yamltree.ParsePath("vcluster"), reading.From)
		}
		return s
	}
	return readStorage(values, format)
}

func readStorage(values *yamltree.Node, format *shape.Key) Storage {
	s := Storage{Settings: yamltree.NewMap()}
	refused := s.findFaults(values, format)
	chart := Chart{Release: lastWithAllStorage}
	rewritten := chart.Rewrite([]*yamltree.Node{values.Without(refused...)})
	current := rewritten.Layers[0]
	for _, setting := range format.Settings() {
		entry, _ := current.Find(setting.Path)
		isUnset := entry.Value.Is(yamltree.Null)
		switch {
		case followsScheduler(setting.Path) && (isUnset || entry.Value.Scalar() == "auto"):
			if scheduler := chart.View(current).Scheduler(); scheduler != "" {
				s.turnOn(setting.Path, current, yamltree.ParsePath(scheduler))
			}
		case !isUnset && Keys().At(setting.Path) != nil:
			s.take(yamltree.Located{Path: setting.Path, Entry: entry}, values, rewritten.Moved)
		}
	}
	s.findUnsupported(current, format)
	return s
}

// turnOn sets a switch that another key of values implies.
func (s *Storage) turnOn(setting yamltree.Path, values *yamltree.Node, impliedBy yamltree.Path) {
	from, _ := values.Find(impliedBy)
	on := yamltree.NewBool(true)
	s.Settings = s.Settings.With(setting, on)
	s.Readings = append(s.Readings, Reading{impliedBy, setting, from.Pos, on})
}

// take sets a setting, and records each key of values that gave it, in place or by a move.
func (s *Storage) take(setting yamltree.Located, values *yamltree.Node, moves []Moved) {
	path, entry := setting.Path, setting.Entry
	s.Settings = s.Settings.WithEntry(path, entry)
	if values.Get(path.String()) != nil {
		s.Readings = append(s.Readings, Reading{path, path, entry.Pos, entry.Value})
	}
	for _, moved := range moves {
		switch from := moved.From; {
		case !slices.Equal(moved.To, path):
		case moved.isOverruled:
			s.Findings = append(s.Findings, finding.New(from.Entry.Pos, from.Path, finding.DuplicateKey,
				fmt.Sprintf("%s means %s, which line %d sets to another value", from.Path, path, entry.Pos.Line), "remove one of the two"))
		default:
			s.Readings = append(s.Readings, Reading{from.Path, path, from.Entry.Pos, entry.Value})
		}
	}
}

// followsScheduler reports whether a switch is one that vCluster turns on by itself, for a tenant with a scheduler.
func followsScheduler(path yamltree.Path) bool {
	return strings.HasPrefix(path.String(), "sync.fromHost.csi")
}

// findFaults returns the paths of the errors that it reports.
func (s *Storage) findFaults(values *yamltree.Node, format *shape.Key) (refused []yamltree.Path) {
	chart := Chart{Label: "vCluster"}
	closest, _ := chart.Fit(values)
	chart.Release = closest.Newest()
	for _, p := range chart.CheckKeys(values) {
		if p.Rule != finding.UnknownKey && p.Rule != finding.WrongType && p.Rule != finding.WrongValue {
			continue
		}
		isOurs := PointAtSettings(&p, format)
		// A null sets nothing, so no setting is lost with it.
		entry, _ := values.Find(p.At)
		if p.Severity == finding.Error && !entry.Value.Is(yamltree.Null) && (isOurs || mayMeanStorage(p)) {
			refused = append(refused, p.At)
		} else {
			p.Severity = finding.Warning
		}
		s.Findings = append(s.Findings, p.Finding)
	}
	for _, f := range finding.Duplicates(values) {
		if !touchesStorage(f.Path) {
			f.Severity = finding.Warning
		}
		s.Findings = append(s.Findings, f)
	}
	return refused
}

func mayMeanStorage(p Problem) bool {
	if touchesStorage(strings.TrimPrefix(p.At.String(), "vcluster.")) {
		return true
	}
	return p.Rule == finding.UnknownKey && slices.ContainsFunc([]shape.Release{NewLayout - 1, lastWithAllStorage}, func(r shape.Release) bool {
		return slices.ContainsFunc(Keys().Suggest(p.At, r), func(meant yamltree.Path) bool { return touchesStorage(meant.String()) })
	})
}

// touchesStorage reports whether path is a storage section of either layout, or above or below one.
func touchesStorage(path string) bool {
	for _, section := range storageSections() {
		spellings := []string{section}
		for _, m := range parsedMoves().down.at[section+".enabled"] {
			old, _ := splitLast(m.from)
			spellings = append(spellings, old)
		}
		for _, spelling := range spellings {
			if strings.HasPrefix(spelling+".", path+".") || strings.HasPrefix(path, spelling+".") {
				return true
			}
		}
	}
	return false
}

func (s *Storage) findUnsupported(current *yamltree.Node, format *shape.Key) {
	for _, section := range storageSections() {
		for _, e := range current.Get(section).Fields() {
			path := yamltree.ParsePath(section).Key(e.Key)
			isIdle := e.Value.IsEmpty() || e.Value.Text == "false" || e.Value.Text == "auto"
			// Our snapshot sync covers their contents.
			covered := section == "sync.toHost.volumeSnapshotContents" && e.Key == "enabled" && current.Get("sync.toHost.volumeSnapshots.enabled").IsTrue()
			if format.At(path) == nil && !isIdle && !covered {
				s.Findings = append(s.Findings, finding.AsWarning(finding.New(e.Pos, path, finding.NoEffect,
					"volbridge has no setting for "+path.String()+", and ignores it", "docs/settings.md lists what it can sync")))
			}
		}
	}
}
