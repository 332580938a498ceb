package config

import (
	"fmt"
	"strings"

	"github.com/volbridge/volbridge/config/internal/bind"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Load reads the settings. From weakest to strongest they come from the defaults, the files in
// order, the text in VOLBRIDGE_SETTINGS, and one VOLBRIDGE_* variable for each setting.
//
// The notes are for the start-up log. An error lists every fault, one a line, with its position.
func Load(files ...string) (settings Settings, notes []string, err error) {
	var l loader
	for _, name := range files {
		data, err := yamltree.ReadFile(name)
		if err != nil {
			return Settings{}, nil, fmt.Errorf("reading settings: %w", err)
		}
		l.parse(name, data)
	}
	env := newEnvironment()
	l.parse(settingsVariable, []byte(env.settingsText()))

	layers := l.layers()
	variables, faults := env.layers()
	settings, findings := bind.Decode(APIVersion, Default(), append(layers, variables...)...)

	var errs []string
	for _, f := range finding.Sorted(append(append(l.findings, faults...), findings...)) {
		if f.Severity == finding.Error {
			errs = append(errs, f.String())
		} else {
			l.notes = append(l.notes, f.String())
		}
	}
	if len(errs) > 0 {
		return Settings{}, nil, fmt.Errorf("invalid settings:\n%s", strings.Join(errs, "\n"))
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

func (l *loader) layers() []*yamltree.Node { return l.documents }
