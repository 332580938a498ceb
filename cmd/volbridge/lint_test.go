package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

func buildBinary(b *testing.B) string {
	binary := filepath.Join(b.TempDir(), "volbridge")
	if out, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	return binary
}

// BenchmarkLintProcess compares a whole run on one file with a run that only starts up.
func BenchmarkLintProcess(b *testing.B) {
	binary, values := buildBinary(b), filepath.Join(b.TempDir(), "values.yaml")
	// With keys of both layouts and no release named, every table is parsed and every release tried.
	text := newLayoutValues + "  nodes: {enabled: true}\nsyncer: {extraArgs: [--tls-san=a]}\ningress: {enabled: true, host: a}\n"
	if err := os.WriteFile(values, []byte(text), 0o600); err != nil {
		b.Fatal(err)
	}
	timed := func(argument string, wantCode int) time.Duration {
		cmd, start := exec.Command(binary, "lint", argument), time.Now()
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != wantCode {
			b.Fatalf("lint %s: %v", argument, err)
		}
		return time.Since(start)
	}
	var help, file time.Duration
	for b.Loop() {
		help += timed("--help", exitOK)
		file += timed(values, exitFailure)
	}
	b.ReportMetric(float64(file)/float64(help), "file/help")
}
