package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// command runs volbridge in the stage's folder and shows its output. It must exit with code, and say each phrase.
func (s *stage) command(line string, code int, phrases ...string) step {
	return func(ctx context.Context) error { return s.show(ctx, line, nil, code, phrases) }
}

// clusterCommand is command for one that talks to the clusters, with the syncer's settings. It must succeed.
func (s *stage) clusterCommand(line string, phrases ...string) step {
	return func(ctx context.Context) error { return s.show(ctx, line, s.ClusterFlags(), 0, phrases) }
}

// hostCommand is clusterCommand for one that needs only the host.
func (s *stage) hostCommand(line string, phrases ...string) step {
	return func(ctx context.Context) error {
		return s.show(ctx, line, []string{"--kubeconfig", s.Host.Admin.Kubeconfig}, 0, phrases)
	}
}

func (s *stage) show(ctx context.Context, line string, flags []string, code int, phrases []string) error {
	binary, err := filepath.Abs(s.Binary)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, binary, append(strings.Fields(line), flags...)...)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), "VOLBRIDGE_SETTINGS="+s.settings)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		return err
	}
	fmt.Fprintf(s.out, "%s$ volbridge %s\n", indent, line)
	printIndented(s.out, string(output))

	errs := []error{want("the exit code", cmd.ProcessState.ExitCode(), code)}
	for _, phrase := range phrases {
		if !strings.Contains(string(output), phrase) {
			errs = append(errs, fmt.Errorf("the output does not say %q", phrase))
		}
	}
	return errors.Join(errs...)
}

// writeFile puts a file in the stage's folder, and shows it.
func (s *stage) writeFile(name, text string) step {
	return func(context.Context) error {
		printIndented(s.out, text)
		return os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600)
	}
}
