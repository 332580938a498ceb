package main

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"
)

// runCommand runs a command line as main does.
func runCommand(t *testing.T, line, stdin string) (code int, stdout, stderr string) {
	t.Helper()
	var out, errOut strings.Builder
	code = execute(t.Context(), "volbridge", strings.Fields(line), strings.NewReader(stdin), &out, &errOut)
	return code, out.String(), errOut.String()
}

const newLayoutValues = "sync:\n  toHost:\n    persistentVolumes:\n      enabled: true\n"

func TestExitCodesAndStreams(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, test := range []struct {
		line, stdin    string
		code           int
		stdout, stderr string
	}{
		{"", "", exitOK, "Available Commands", ""},
		{"version", "", exitOK, "volbridge version " + buildVersion() + "\n", ""},
		{"--version", "", exitOK, "volbridge version " + buildVersion() + "\n", ""},
		{"completion bash", "", exitOK, "bash completion", ""},
		{"completion csh", "", exitUsage, "", "unknown command"},
		{"lnit", "", exitUsage, "", "lint"},
		{"version extra", "", exitUsage, "", "volbridge version --help"},
		{"lint --nope", "", exitUsage, "", "unknown flag"},
		{"lint - -o xml", "", exitUsage, "", "unknown output format"},
		{"lint - --for vcluster@0.9", "", exitUsage, "", "oldest known release"},
		{"lint missing.yaml", "", exitFailure, "0 files checked", "missing.yaml"},
		{"lint - --for vcluster@0.20", newLayoutValues, exitOK, "1 file checked, for vcluster 0.20", ""},
		{"lint - --for vcluster@0.19.5", newLayoutValues, exitFailure, "sync.persistentvolumes.enabled", ""},
		{"lint - -o json", newLayoutValues, exitOK, `"findings": []`, "fits vcluster 0.20 to 0.37"},
		{"lint - --for vcluster@0.20 -o github", "pro: true\npro: true", exitOK, "::warning ", "1 file checked"},
		{"lint - --for vcluster@0.20 -o sarif --strict", "pro: true\npro: true", exitFailure, `"ruleId": "duplicate-key"`, "1 file checked"},
		{"migrate -", "", exitUsage, "", `"to" not set`},
		{"release --to helm", "", exitUsage, "", "the only choice is vcluster"},
		{"version -o jsonpath={.goVersion}", "", exitOK, "go1.", ""},
		{"version -o json", "", exitOK, `"version": "`, ""},
		{"version -o jsonpath", "", exitUsage, "", "needs a template"},
		{"version -o jsonpath={.a[}", "", exitUsage, "", "parsing the jsonpath"},
		{"version -o json=x", "", exitUsage, "", "unknown output format"},
		{"status -l a=b=c", "", exitUsage, "", "--selector"},
		{"status pvc/data -l app=db", "", exitUsage, "", "names or --selector"},
		{"status --request-timeout soon", "", exitUsage, "", "--request-timeout"},
		{"prune --selector= --yes --host-namespace home", "", exitUsage, "", "name the orphans to delete"},
		{"status --config /dev/null", "", exitFailure, "", `"/dev/null" is empty`},
		{"inject - --for vcluster@0.36 --config /dev/null", "sync: {}", exitFailure, "", `"/dev/null" is empty`},
		{"undelete --all pvc/data", "", exitUsage, "", "names or --all"},
		{"undelete pvc/data --restart-pods --wait=false", "", exitUsage, "", "--restart-pods needs --wait"},
		{"migrate - --to vcluster@0.50", "", exitUsage, "", "newer than the known"},
		{"migrate - --to vcluster@0.20 --distro k9s", "", exitUsage, "", "unknown distro"},
		{"migrate - --to vcluster@0.20 --write", "", exitUsage, "", "needs a file"},
		{"migrate - --to vcluster@0.20", "a: [", exitFailure, "", "<stdin>:1:1: broken YAML"},
		{"migrate - --to vcluster@0.19 --diff", newLayoutValues, exitOK, "+  persistentvolumes:", "Datastore"},
		{"migrate - --to vcluster@0.19", "logging: {}", exitOK, "# logging: {}", "logging is left as a comment"},
		{"inject - --for vcluster@0.36 --image mine:1 --diff", "", exitOK, "+        image: mine:1", "volbridge adopt --yes"},
		{"inject - --for vcluster@0.19.5", "", exitOK, "persistentvolumeclaims", "helm upgrade --install"},
		{"inject - --for vcluster@0.36", "privateNodes: {enabled: true}", exitFailure, "", "privateNodes.enabled"},
		{"inject - --for volbridge/v1", "", exitUsage, "", "no release of vCluster"},
		{"inject - --for vcluster@0.36 --image https://a", "", exitUsage, "", "no image name"},
		{"run --name a --host-namespace b --virtual-kubeconfig c --log-format xml", "", exitUsage, "", "unknown log format"},
		{"run --name a --host-namespace b --virtual-kubeconfig c --virtual-server d", "", exitUsage, "", "must start with https://"},
		{"run --name a --host-namespace b --virtual-kubeconfig c --admission-addr :9443", "", exitFailure, "", "names no host"},
		{"schema", "", exitOK, "volbridge/v1 settings", ""},
		{"schema --for vcluster@0.50", "", exitUsage, "", "newer than the known"},
	} {
		code, stdout, stderr := runCommand(t, test.line, test.stdin)
		holds := func(got, want string) bool { return strings.Contains(got, want) && (want != "" || got == "") }
		if code != test.code || !holds(stdout, test.stdout) || !holds(stderr, test.stderr) {
			t.Errorf("volbridge %s: exit %d\nstdout: %s\nstderr: %s", test.line, code, stdout, stderr)
		}
	}
}

func TestWriteKeepsTheLinkAndTheMode(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("real.yaml", []byte(newLayoutValues), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("real.yaml", "link.yaml"); err != nil {
		t.Fatal(err)
	}
	if code, stdout, stderr := runCommand(t, "migrate link.yaml --to vcluster@0.19.5 --write", ""); code != exitOK || stdout != "" || !strings.Contains(stderr, "Datastore") {
		t.Fatalf("exit %d: %s%s", code, stdout, stderr)
	}
	data, _ := os.ReadFile("real.yaml")
	info, _ := os.Stat("real.yaml")
	entries, _ := os.ReadDir(".")
	if string(data) != "sync:\n  persistentvolumes:\n    enabled: true\n" || info.Mode().Perm() != 0o600 || len(entries) != 2 {
		t.Errorf("got mode %v, the files %v and\n%s", info.Mode(), entries, data)
	}
}

func TestWriteNeverReplacesAWrapperWithSettings(t *testing.T) {
	t.Chdir(t.TempDir())
	const release = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec: {chart: {spec: {chart: vcluster}}}\n"
	if err := os.WriteFile("a.yaml", []byte(release), 0o600); err != nil {
		t.Fatal(err)
	}
	code, _, stderr := runCommand(t, "migrate a.yaml --to volbridge/v1 --write", "")
	if data, _ := os.ReadFile("a.yaml"); code != exitFailure || string(data) != release {
		t.Errorf("exit %d: %s\n%s", code, stderr, data)
	}
}

func TestAFileThatIsCutShortIsRefused(t *testing.T) {
	values := newLayoutValues + strings.Repeat("#", maxReadBytes)
	for _, line := range []string{"migrate - --to vcluster@0.19", "inject - --for vcluster@0.36"} {
		if code, _, stderr := runCommand(t, line, values); code != exitFailure || !strings.Contains(stderr, "larger than") {
			t.Errorf("volbridge %s: exit %d: %s", line, code, stderr)
		}
	}
}

func TestASignalEndsAWaitForInput(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	stdin, typing := io.Pipe()
	defer typing.Close()
	for _, line := range []string{"lint -", "migrate - --to vcluster@0.30"} {
		var stderr strings.Builder
		if code := execute(ctx, "volbridge", strings.Fields(line), stdin, io.Discard, &stderr); code != exitFailure || !strings.Contains(stderr.String(), "interrupted") {
			t.Errorf("volbridge %s: exit %d: %s", line, code, stderr.String())
		}
	}
}
