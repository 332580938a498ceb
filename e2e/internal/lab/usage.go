package lab

import (
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/procfs"
)

// Usage is what a process has used since it started.
type Usage struct {
	CPU time.Duration
	// PeakBytes is the most resident memory that it has had.
	PeakBytes uint64
}

// Usage reads the running syncer's usage from /proc, so it works on Linux only.
func (s *Syncer) Usage() (Usage, error) {
	process, err := procfs.NewProc(s.process.cmd.Process.Pid)
	if err != nil {
		return Usage{}, fmt.Errorf("read the syncer's usage: %w", err)
	}
	stat, statErr := process.Stat()
	status, statusErr := process.NewStatus()
	return Usage{CPU: time.Duration(stat.CPUTime() * float64(time.Second)), PeakBytes: status.VmHWM}, errors.Join(statErr, statusErr)
}
