package config

import (
	"fmt"
	"slices"

	"github.com/volbridge/volbridge/config/internal/bind"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
	"github.com/volbridge/volbridge/config/words"
)

// Load reads the settings. From weakest to strongest they come from the defaults, the files in
// order, the text in VOLBRIDGE_SETTINGS, and one VOLBRIDGE_* variable for each setting.
// A file without apiVersion is read as vCluster values of either layout, or for the settings that were injected into it.
//
// The notes are for the start-up log. An error lists every fault, one a line, with its position.
func Load(files ...string) (settings Settings, notes []string, err error) {
	var l loader
	for _, name := range files {
		data, err := yamltree.ReadSettingsFile(name, APIVersion)
		if err != nil {
			return Settings{}, nil, err
		}
		l.parse(name, data)
	}
	env := newEnvironment()
	l.parse(settingsVariable, []byte(env.settingsText()))

	layers := l.layers()
	variables, faults := env.layers()
	settings, findings := bind.Decode(APIVersion, Default(), append(layers, variables...)...)

	findings = finding.Sorted(slices.Concat(l.findings, faults, findings))
	if finding.HasError(findings) {
		return Settings{}, nil, fmt.Errorf("invalid settings:\n%w", finding.AsError(findings...))
	}
	for _, warning := range findings {
		l.notes = append(l.notes, warning.String())
	}
	return settings, l.notes, nil
}

type loader struct {
	documents []*yamltree.Node
	findings  []finding.Finding
	notes     []string
}

func (l *loader) parse(name string, data []byte) {
	file, err := yamltree.Parse(name, data)
	if err != nil {
		l.findings = append(l.findings, finding.Unreadable(err))
		return
	}
	for _, document := range file.Documents {
		if !document.Is(yamltree.Null) {
			l.documents = append(l.documents, document)
		}
	}
}

// layers returns each document as volbridge/v1 settings.
func (l *loader) layers() []*yamltree.Node {
	format := shape.Of(Default())
	hasSettings := slices.ContainsFunc(l.documents, func(d *yamltree.Node) bool { return d.Get("apiVersion") != nil })
	var layers []*yamltree.Node
	injected := slices.ContainsFunc(l.documents, func(d *yamltree.Node) bool { return injectedIn(d).Settings.Is(yamltree.String) })
	for _, document := range l.documents {
		switch kind := document.Get("kind"); {
		case kind != nil:
			l.findings = append(l.findings, finding.New(kind.Pos, nil, finding.WrongValue,
				"this is a manifest of kind "+finding.Quote(kind.Text)+", not settings or values",
				"give the values alone; volbridge migrate FILE --to "+APIVersion+" prints those of a HelmRelease or an Application"))
		case document.Get("apiVersion") != nil || !document.Is(yamltree.Map) || hasSettings && vcluster.IsOverlay(document, format):
			layers = append(layers, document)
		case injected:
			// vCluster's own switches are then off to make room for us, in this file or in another.
			layers = append(layers, l.readInjected(document)...)
		default:
			layers = append(layers, l.readValues(document, format))
		}
	}
	return layers
}

// readValues returns the storage settings in vCluster values, and notes how each was read.
func (l *loader) readValues(values *yamltree.Node, format *shape.Key) *yamltree.Node {
	storage := vcluster.ReadStorage(values, format)
	l.findings = append(l.findings, storage.Findings...)
	name := words.Printable(values.Pos.Source.Name)
	l.notes = append(l.notes, fmt.Sprintf("%s has no apiVersion, so it is read as vCluster values; storage settings in it: %d", name, len(storage.Readings)))
	for _, reading := range storage.Readings {
		l.notes = append(l.notes, fmt.Sprintf("%s:%d: %s", name, reading.Pos.Line, words.Printable(reading.String())))
	}
	return storage.Settings
}

func injectedIn(values *yamltree.Node) vcluster.Injected {
	if found := vcluster.FindInjected(values, vcluster.NewLayout); found.Any() {
		return found
	}
	return vcluster.FindInjected(values, vcluster.NewLayout-1)
}

// readInjected returns the settings that `volbridge inject` put into vCluster values, if it did.
func (l *loader) readInjected(values *yamltree.Node) []*yamltree.Node {
	found := injectedIn(values)
	if !found.Settings.Is(yamltree.String) {
		return nil
	}
	name := values.Pos.Source.Name
	file, err := yamltree.Parse(name+" ("+found.SettingsPath.String()+")", []byte(found.SettingsText()))
	if err != nil {
		l.findings = append(l.findings, finding.Unreadable(err))
		return nil
	}
	l.notes = append(l.notes, fmt.Sprintf("%s:%d: these are vCluster values with volbridge in them, so its settings are read from there", words.Printable(name), found.Settings.Pos.Line))
	return file.Documents
}
