package lab

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// janitor cleans up from outside this process, because a panic, a test timeout and kill -9 run no deferred call.
//
// It is two shells, each waiting for the end of a pipe. The killer's pipe is held by this process alone; it then
// kills its process group, which every child has joined. The sweeper's pipe is held by the children too, so it
// removes the folders only when nothing can write to them. Neither is in the terminal's group, so Ctrl-C spares them.
type janitor struct {
	killer, sweeper shell

	// mu keeps a child from being started into a group that is being killed.
	mu   sync.RWMutex
	done bool
}

type shell struct {
	cmd      *exec.Cmd
	lifeline *os.File
}

func startJanitor(dirs ...string) (*janitor, error) {
	killer, err := startShell(`read -r _; kill -s KILL 0`)
	if err != nil {
		return nil, err
	}
	sweeper, err := startShell(`read -r _; rm -rf -- "$@"`, dirs...)
	if err != nil {
		return nil, errors.Join(err, killer.lifeline.Close())
	}
	return &janitor{killer: killer, sweeper: sweeper}, nil
}

func startShell(script string, args ...string) (shell, error) {
	stdin, lifeline, err := os.Pipe()
	if err != nil {
		return shell{}, err
	}
	defer stdin.Close()
	cmd := exec.Command("sh", append([]string{"-c", script, "volbridge-lab-janitor"}, args...)...)
	cmd.Stdin = stdin
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return shell{}, errors.Join(fmt.Errorf("start the janitor: %w", err), lifeline.Close())
	}
	return shell{cmd: cmd, lifeline: lifeline}, nil
}

// start starts cmd under the janitor's care.
func (j *janitor) start(cmd *exec.Cmd) error {
	j.mu.RLock()
	defer j.mu.RUnlock()
	if j.done {
		return errors.New("the lab is closed")
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: j.killer.cmd.Process.Pid}
	cmd.ExtraFiles = []*os.File{j.sweeper.lifeline}
	return cmd.Start()
}

// cleanUp does what the end of this process would do, and waits for it.
func (j *janitor) cleanUp() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.done {
		return nil
	}
	j.done = true
	err := errors.Join(j.killer.lifeline.Close(), j.sweeper.lifeline.Close())
	_ = j.killer.cmd.Wait() // It dies of its own signal.
	if sweepErr := j.sweeper.cmd.Wait(); sweepErr != nil {
		return errors.Join(err, fmt.Errorf("remove the lab's folders: %w", sweepErr))
	}
	return err
}
