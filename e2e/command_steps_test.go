package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// answer is what a command printed, and its exit code.
type answer struct {
	stdout, stderr string
	code           int
}

// says fails unless the command exited with code, and printed each phrase. Runs of spaces count as one.
func (a answer) says(code int, phrases ...string) error {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	missing := slices.DeleteFunc(slices.Clone(phrases), func(phrase string) bool {
		return strings.Contains(squeeze(a.stdout+a.stderr), squeeze(phrase))
	})
	if a.code != code || len(missing) > 0 {
		return fmt.Errorf("exit code %d, want %d; missing %q in:\n%s%s", a.code, code, missing, a.stdout, a.stderr)
	}
	return nil
}

func (a answer) decode(into any) error {
	if err := a.says(0); err != nil {
		return err
	}
	return json.Unmarshal([]byte(a.stdout), into)
}

// bareCommand has no flag but those given, and no kubeconfig to fall back on.
func (w *world) bareCommand(ctx context.Context, line string, flags ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, theSuite.binary, append(strings.Fields(line), flags...)...)
	cmd.Env = append(theSuite.lab.Environment(), "KUBECONFIG="+os.DevNull)
	return cmd
}

func (w *world) answerOf(cmd *exec.Cmd) answer {
	w.t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return answer{stderr: err.Error(), code: -1}
	}
	return answer{stdout: stdout.String(), stderr: stderr.String(), code: cmd.ProcessState.ExitCode()}
}

// inspectCommand has the syncer's flags and the setup's settings, which flags may overrule.
func (w *world) inspectCommand(ctx context.Context, line string, flags ...string) *exec.Cmd {
	cmd := w.bareCommand(ctx, line, append(w.syncer.ClusterFlags(), flags...)...)
	cmd.Env = append(cmd.Env, "VOLBRIDGE_SETTINGS="+w.setup.settings())
	return cmd
}

func (w *world) inspect(line string, flags ...string) answer {
	w.t.Helper()
	return w.answerOf(w.inspectCommand(w.t.Context(), line, flags...))
}

// awaitExplained waits until explain says each phrase of an object in the test's namespace.
func (w *world) awaitExplained(object string, phrases ...string) {
	w.t.Helper()
	w.await(w.prints("explain "+object+" -n "+w.namespace, nil, phrases...))
}

// prints checks that a command succeeds and says each phrase. What it says depends on how far the syncer has come.
func (w *world) prints(line string, flags []string, phrases ...string) func(context.Context) error {
	return func(context.Context) error { return w.inspect(line, flags...).says(0, phrases...) }
}

// settingsFlags returns the flags for one more settings file.
func (w *world) settingsFlags(text string) []string {
	w.t.Helper()
	return []string{"--config", w.tempFile("settings.yaml", settingsFile(text))}
}

func (w *world) tempFile(name, text string) string {
	w.t.Helper()
	file := filepath.Join(w.t.TempDir(), name)
	w.must(os.WriteFile(file, []byte(text), 0o600))
	return file
}

// volbridge runs a command that must succeed, and returns what it printed.
func (w *world) volbridge(args ...string) string {
	w.t.Helper()
	output, err := w.syncer.Command(w.t.Context(), args...)
	w.must(err)
	return output
}

// asOperator returns the world for a new user with the syncer's rights and settings, whose writes are those of its commands alone.
func (w *world) asOperator() *world {
	w.t.Helper()
	operator := *w
	var err error
	operator.syncer, err = w.syncer.As(w.t.Context(), theSuite.uniqueName("operator"))
	w.must(err)
	return &operator
}

// dryRun runs a command that must succeed and write nothing, and returns what it printed.
func (w *world) dryRun(args ...string) string {
	w.t.Helper()
	operator := w.asOperator()
	output := operator.volbridge(args...)
	w.must(same("writes of a dry run", operator.everyWrite().since(writeLog{}), nil))
	return output
}

// refuses runs a command that must exit with the code and write nothing, and returns what it printed.
func (w *world) refuses(code int, args ...string) string {
	w.t.Helper()
	operator := w.asOperator()
	output, err := operator.syncer.Command(w.t.Context(), args...)
	if exit, failed := errors.AsType[*exec.ExitError](err); !failed || exit.ExitCode() != code {
		w.t.Fatalf("volbridge %s: want exit code %d, got %v:\n%s", strings.Join(args, " "), code, err, output)
	}
	w.must(same("writes of a refused command", operator.everyWrite().since(writeLog{}), nil))
	return output
}

// awaitSettled waits until the syncer has nothing left to do, or with flags nothing in their scope.
func (w *world) awaitSettled(flags ...string) {
	w.t.Helper()
	w.volbridge(append([]string{"status", "--wait", "--timeout", patience.String()}, flags...)...)
}

func (w *world) mentions(output string, phrases ...string) {
	w.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			w.t.Errorf("the output does not say %q:\n%s", phrase, output)
		}
	}
}

func lineAbout(output, name string) string {
	for line := range strings.Lines(output) {
		if strings.Contains(line, name) {
			return line
		}
	}
	return ""
}
