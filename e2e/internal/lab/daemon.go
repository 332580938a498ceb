package lab

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// daemon is a volbridge process that is started and stopped any number of times.
type daemon struct {
	lab           *Lab
	dir           string
	healthAddress netip.AddrPort
	process       *process // Nil while it is meant to be down.
}

func (l *Lab) newDaemon() (d daemon, err error) {
	d.lab = l
	if d.dir, err = os.MkdirTemp(l.dir, "volbridge-"); err == nil {
		d.healthAddress, err = l.reserveAddress()
	}
	return d, err
}

func (d *daemon) launch(binary string, args []string) (err error) {
	if d.process != nil {
		return errors.New("volbridge is already running")
	}
	d.process, err = d.lab.startProcess(d.command(binary, append(args, "--health-addr", d.healthAddress.String())), d.LogPath())
	return err
}

func (d *daemon) awaitReady(ctx context.Context) error {
	err := d.process.awaitReady(ctx, d.CheckReady)
	if err != nil {
		d.process = nil
	}
	return err
}

func (d *daemon) command(binary string, args []string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Env = d.lab.Environment()
	return cmd
}

func (d *daemon) runCommand(ctx context.Context, binary string, args []string) (string, error) {
	dir, err := os.MkdirTemp(d.dir, "command-")
	if err != nil {
		return "", err
	}
	output := filepath.Join(dir, "output")
	started, err := d.lab.startProcess(d.command(binary, args), output)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	err = started.wait(ctx)
	return readLog(output), err
}

// CheckReady fails unless the process says that it is ready.
func (d *daemon) CheckReady(ctx context.Context) error {
	return answersOK(http.DefaultClient, "http://"+d.healthAddress.String()+"/readyz")(ctx)
}

// Stop sends SIGTERM, and fails unless the process exits with status 0 within a pod's default grace period.
func (d *daemon) Stop(ctx context.Context) error {
	running := d.process
	if running == nil {
		return nil
	}
	d.process = nil
	if err := running.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		return running.failure(fmt.Errorf("cannot be stopped: %w", err))
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	return running.wait(ctx)
}

// Freeze is SIGSTOP, which stands for a paused machine or a starved process.
func (d *daemon) Freeze() error { return d.process.cmd.Process.Signal(syscall.SIGSTOP) }

// Thaw undoes Freeze.
func (d *daemon) Thaw() error { return d.process.cmd.Process.Signal(syscall.SIGCONT) }

// Kill is kill -9. It returns what Check would have, so that a crash is not taken for the kill.
func (d *daemon) Kill() error {
	err := d.Check()
	d.process.kill()
	d.process = nil
	return err
}

// Check fails if the process has ended by itself, or if any of its runs has had a data race or recovered from a panic.
func (d *daemon) Check() error {
	if d.process != nil && d.process.hasExited() {
		return d.process.failure(fmt.Errorf("ended by itself (%s)", d.process.cmd.ProcessState))
	}
	log := d.Log()
	for line := range strings.Lines(log) {
		if strings.Contains(line, "internal error") {
			return fmt.Errorf("volbridge has had a panic: %s", line)
		}
	}
	if _, report, found := strings.Cut(log, "WARNING: DATA RACE"); found {
		report, _, _ = strings.Cut(report, "==================")
		return fmt.Errorf("volbridge has a data race:%s", report)
	}
	return nil
}

// Log is the output of all its runs.
func (d *daemon) Log() string { return readLog(d.LogPath()) }

// LogPath is the file that Log reads.
func (d *daemon) LogPath() string { return filepath.Join(d.dir, "volbridge.log") }
