package lab

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// startTimeout allows for many planes starting at once on a small machine.
const startTimeout = 3 * time.Minute

// process is one run of a child.
type process struct {
	cmd     *exec.Cmd
	logPath string
	exited  chan struct{}
	exitErr error // Valid once exited is closed.
}

// startProcess appends the child's output to logPath.
func (l *Lab) startProcess(cmd *exec.Cmd, logPath string) (*process, error) {
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := l.janitor.start(cmd); err != nil {
		return nil, fmt.Errorf("start %s: %w", filepath.Base(cmd.Path), err)
	}
	p := &process{cmd: cmd, logPath: logPath, exited: make(chan struct{})}
	go func() {
		p.exitErr = cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

// serverCommand withholds the user's environment: etcd and volbridge take settings from it.
func serverCommand(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Env = []string{}
	return cmd
}

// awaitReady waits until ready passes, and gives up at once if the process exits.
func (p *process) awaitReady(ctx context.Context, ready func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-p.exited:
			cancel()
		case <-ctx.Done():
		}
	}()
	err := Eventually(ctx, startTimeout, ready)
	switch {
	case p.hasExited():
		return p.failure(fmt.Errorf("ended while starting (%s)", p.cmd.ProcessState))
	case err != nil:
		p.kill()
		return p.failure(fmt.Errorf("is not ready: %w", err))
	}
	return nil
}

// wait returns nil if the process exits with status 0. It kills one that outlasts ctx.
func (p *process) wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		p.kill()
		return p.failure(fmt.Errorf("did not end: %w", ctx.Err()))
	case <-p.exited:
	}
	if p.exitErr != nil {
		return p.failure(fmt.Errorf("failed: %w", p.exitErr))
	}
	return nil
}

// kill is kill -9, and does nothing to a process that is gone or was never started.
func (p *process) kill() {
	if p == nil {
		return
	}
	_ = p.cmd.Process.Kill() // Fails only if it has exited.
	<-p.exited
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *process) failure(err error) error {
	return fmt.Errorf("%s %w\n%s", filepath.Base(p.cmd.Path), err, LastLines(readLog(p.logPath), 30))
}

func readLog(path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		return fmt.Sprintf("(no log: %v)", err)
	}
	return string(text)
}

// LastLines returns the end of a log.
func LastLines(log string, count int) string {
	lines := slices.Collect(strings.Lines(log))
	return strings.Join(lines[max(0, len(lines)-count):], "")
}
