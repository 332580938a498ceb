package lab

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// BuildSyncer builds volbridge into the lab's folder, and returns its path. The working directory is in the module.
func (l *Lab) BuildSyncer(ctx context.Context, withRaceDetector bool) (string, error) {
	if withRaceDetector {
		return l.build(ctx, "cmd/volbridge", "CGO_ENABLED=1", "GOFLAGS=-race "+os.Getenv("GOFLAGS"))
	}
	return l.build(ctx, "cmd/volbridge")
}

func (l *Lab) build(ctx context.Context, command string, environment ...string) (string, error) {
	dir, err := os.MkdirTemp(l.dir, "build-")
	if err != nil {
		return "", err
	}
	binary := filepath.Join(dir, filepath.Base(command))
	// Debug information takes much of the linker's time, and stack traces do not need it.
	cmd := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, "github.com/volbridge/volbridge/"+command)
	// A killed build cannot remove its work folder.
	cmd.Env = slices.Concat(os.Environ(), environment, []string{"GOTMPDIR=" + dir})
	build, err := l.startProcess(cmd, filepath.Join(dir, "build.log"))
	if err != nil {
		return "", err
	}
	return binary, build.wait(ctx)
}
