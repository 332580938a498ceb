package lab

import (
	"bytes"
	"fmt"
	"path/filepath"
)

// gateFlags turns off those of the pace's feature gates that a release has: its API server would refuse the others.
func (l *Lab) gateFlags(binDir string) ([]string, error) {
	if known, found := l.gateFlagsByBinDir.Load(binDir); found {
		return known.([]string), nil
	}
	help, err := serverCommand(filepath.Join(binDir, apiServerBinary), "--help").Output()
	if err != nil {
		return nil, fmt.Errorf("ask %s for its feature gates: %w", apiServerBinary, err)
	}
	var flags []string
	for _, gate := range l.pace.gatesOff {
		if bytes.Contains(help, []byte(gate+"=true|false")) {
			flags = append(flags, "--feature-gates="+gate+"=false")
		}
	}
	l.gateFlagsByBinDir.Store(binDir, flags)
	return flags, nil
}
