package lab

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
)

// BuildSyncer builds volbridge into the lab's folder, and returns its path. The working directory is in the module.
func (l *Lab) BuildSyncer(ctx context.Context, buildFlags ...string) (string, error) {
	return l.build(ctx, "cmd/volbridge", buildFlags...)
}

func (l *Lab) build(ctx context.Context, command string, buildFlags ...string) (string, error) {
	dir, err := os.MkdirTemp(l.dir, "build-")
	if err != nil {
		return "", err
	}
	binary := filepath.Join(dir, filepath.Base(command))
	// Debug information takes much of the linker's time, and stack traces do not need it.
	args := append(append([]string{"build", "-ldflags=-s -w", "-o", binary}, buildFlags...), "github.com/volbridge/volbridge/"+command)
	cmd := exec.Command("go", args...)
	// A killed build cannot remove its work folder.
	cmd.Env = append(os.Environ(), "GOTMPDIR="+dir)
	build, err := l.startProcess(cmd, filepath.Join(dir, "build.log"))
	if err != nil {
		return "", err
	}
	return binary, build.wait(ctx)
}
