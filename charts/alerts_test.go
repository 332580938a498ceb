package charts_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// promtool runs Prometheus' own tool in a folder that has the chart's rules as rules.json, and the files of testdata.
func promtool(t *testing.T, values string, args ...string) {
	t.Helper()
	bin, dir := os.Getenv("PROMETHEUS_BIN"), t.TempDir()
	if bin == "" {
		t.Fatal("PROMETHEUS_BIN is not set: go through make, or run: export PROMETHEUS_BIN=$(e2e/tools/install.sh prometheus)")
	}
	rules := parse[struct{ Spec json.RawMessage }](t, render(t, values).byKind["PrometheusRule"]).Spec
	must(t, os.CopyFS(dir, os.DirFS("testdata")))
	must(t, os.WriteFile(filepath.Join(dir, "rules.json"), rules, 0o600))
	cmd := exec.CommandContext(t.Context(), filepath.Join(bin, "promtool"), args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("promtool %v: %v\n%s", args, err, out)
	}
}

func TestPrometheusAcceptsTheRules(t *testing.T) {
	for _, values := range []string{everything, hostValues + "sidecarMonitor: {enabled: true}\nprometheusRule: {enabled: true}"} {
		promtool(t, values, "check", "rules", "rules.json")
	}
}

func TestHostAlertsFire(t *testing.T) {
	promtool(t, hostValues+hostMonitors+"host: {enabled: true}", "test", "rules", "host-alerts.yaml")
}

func TestPausedVClusterRaisesNoAlert(t *testing.T) {
	promtool(t, everything, "test", "rules", "syncer-alerts.yaml")
}
