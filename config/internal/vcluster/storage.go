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
	var root yamltree.Path
	if LooksLikeParent(values) {
		root, values = yamltree.ParsePath("vcluster"), values.Get("vcluster")
	}
	var s Storage
	refused := s.findFaults(values, format)
	rewritten := Chart{Release: lastWithAllStorage}.Rewrite([]*yamltree.Node{values.Without(refused...)})
	current := rewritten.Layers[0]

	s.Settings = yamltree.NewMap()
	for _, setting := range format.Settings() {
		entry, _ := current.Find(setting.Path)
		if followsScheduler(setting.Path) && (entry.Value.Is(yamltree.Null) || entry.Value.Scalar() == "auto") {
			if scheduler := (Chart{Release: lastWithAllStorage}).Scheduler(current); scheduler != "" {
				from, _ := current.Find(yamltree.ParsePath(scheduler))
				s.Settings = s.Settings.With(setting.Path, yamltree.NewBool(true))
				s.Readings = append(s.Readings, Reading{slices.Concat(root, yamltree.ParsePath(scheduler)), setting.Path, from.Pos, yamltree.NewBool(true)})
			}
			continue
		}
		if entry.Value.Is(yamltree.Null) || Keys().At(setting.Path) == nil {
			continue
		}
		s.Settings = s.Settings.WithEntry(setting.Path, entry)
		if values.Get(setting.Path.String()) != nil {
			s.Readings = append(s.Readings, Reading{slices.Concat(root, setting.Path), setting.Path, entry.Pos, entry.Value})
		}
		for _, moved := range rewritten.Moved {
			switch from := moved.From; {
			case !slices.Equal(moved.To, setting.Path):
			case moved.IsOverruled:
				s.Findings = append(s.Findings, finding.New(from.Entry.Pos, from.Path, finding.DuplicateKey,
					fmt.Sprintf("%s means %s, which line %d sets to another value", from.Path, setting.Path, entry.Pos.Line), "remove one of the two"))
			default:
				s.Readings = append(s.Readings, Reading{slices.Concat(root, from.Path), setting.Path, from.Entry.Pos, entry.Value})
			}
		}
	}
	s.findUnsupported(current, format)
	return s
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
	for _, p := range chart.Check(values) {
		if p.Rule != finding.UnknownKey && p.Rule != finding.WrongType && p.Rule != finding.WrongValue {
			continue
		}
		isOurs := PointAtSettings(&p, format)
		if p.Severity == finding.Error && (isOurs || mayMeanStorage(p)) {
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
