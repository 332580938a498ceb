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
	// ReadBytes is all that it has read, from files and from the network.
	ReadBytes uint64
}

// Usage reads the running syncer's usage from /proc, so it works on Linux only.
func (d *daemon) Usage() (Usage, error) { return d.process.usage() }

// APIServerUsage is [Syncer.Usage] for the plane's API server.
func (p *Plane) APIServerUsage() (Usage, error) { return p.apiServer.usage() }

func (p *process) usage() (Usage, error) {
	process, err := procfs.NewProc(p.cmd.Process.Pid)
	if err != nil {
		return Usage{}, fmt.Errorf("read the usage of %s: %w", p.cmd.Path, err)
	}
	stat, statErr := process.Stat()
	status, statusErr := process.NewStatus()
	traffic, trafficErr := process.IO()
	cpu := time.Duration(stat.CPUTime() * float64(time.Second))
	return Usage{CPU: cpu, PeakBytes: status.VmHWM, ReadBytes: traffic.RChar}, errors.Join(statErr, statusErr, trafficErr)
}
