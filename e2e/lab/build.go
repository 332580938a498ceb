package lab

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
)

// BuildSyncer builds volbridge into the lab's folder, and returns its path. The working directory is in the module.
func (l *Lab) BuildSyncer(ctx context.Context, buildFlags ...string) (string, error) {
	dir, err := os.MkdirTemp(l.dir, "build-")
	if err != nil {
		return "", err
	}
	binary := filepath.Join(dir, "volbridge")
	args := append(append([]string{"build", "-o", binary}, buildFlags...), "github.com/volbridge/volbridge/cmd/volbridge")
	cmd := exec.Command("go", args...)
	// A killed build cannot remove its work folder.
	cmd.Env = append(os.Environ(), "GOTMPDIR="+dir)
	build, err := l.startProcess(cmd, filepath.Join(dir, "build.log"))
	if err != nil {
		return "", err
	}
	return binary, build.wait(ctx)
}
