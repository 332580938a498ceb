package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// step is a command line and what it must give. An output must hold, in order, the parts of its pattern between "…".
type step struct {
	line, stdin    string
	code           int
	stdout, stderr string
}

func (s step) run(t *testing.T) (stdout, stderr string) {
	t.Helper()
	code, stdout, stderr := runCommand(t, s.line, s.stdin)
	if code != s.code || !holdsInOrder(stdout, s.stdout) || !holdsInOrder(stderr, s.stderr) {
		t.Errorf("volbridge %s <<< %q: exit %d, want %d\nstdout: %s\nwant: %s\nstderr: %s\nwant: %s", s.line, s.stdin, code, s.code, stdout, s.stdout, stderr, s.stderr)
	}
	return stdout, stderr
}

// holdsInOrder takes any run of white space for one space.
func holdsInOrder(text, pattern string) bool {
	text = strings.Join(strings.Fields(text), " ")
	for part := range strings.SplitSeq(pattern, "…") {
		var found bool
		if _, text, found = strings.Cut(text, part); !found {
			return false
		}
	}
	return true
}

// inDir makes files in a new directory, and moves into it.
func inDir(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
