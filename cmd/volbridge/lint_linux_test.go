package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// unrelatedKustomizations returns n files of applications, each with a base and an overlay, and none with a vCluster.
func unrelatedKustomizations(n int) map[string]string {
	deployment := "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\nspec:\n  template:\n    spec:\n      containers:\n      - name: a\n        env:\n" +
		strings.Repeat("        - name: SOME_VARIABLE\n          value: some value\n", 60)
	files := map[string]string{}
	for i := range n / 5 {
		dir := fmt.Sprintf("apps/%d/", i)
		files[dir+"base/kustomization.yaml"] = "resources: [a.yaml, b.yaml]"
		files[dir+"prod/kustomization.yaml"] = "resources: [../base]\npatches: [{path: patch.yaml}]"
		files[dir+"base/a.yaml"], files[dir+"base/b.yaml"], files[dir+"prod/patch.yaml"] = deployment, deployment, deployment
	}
	return files
}

// fluxTenants returns n HelmReleases that share a source, and whose ConfigMaps all have one name.
func fluxTenants(n int) map[string]string {
	files := map[string]string{
		"source.yaml": "apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmChart\nmetadata: {name: chart, namespace: flux}\nspec: {chart: vcluster, version: 0.36.1}",
	}
	for i := range n {
		dir, metadata := fmt.Sprintf("tenants/%d/", i), fmt.Sprintf("metadata: {name: values, namespace: t%d}\n", i)
		files[dir+"values.yaml"] = "apiVersion: v1\nkind: ConfigMap\n" + metadata + "data:\n  values.yaml: |\n    " + volumeSync
		files[dir+"release.yaml"] = fmt.Sprintf("apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: t%d, namespace: t%[1]d}\n", i) +
			"spec:\n  chartRef: {kind: HelmChart, name: chart, namespace: flux}\n  valuesFrom: [{kind: ConfigMap, name: values}]\n  values:\n    " + noTelemetry
	}
	return files
}

// patchedFluxTenants adds one kustomization that patches each tenant, and so has them all in memory at once.
func patchedFluxTenants(n int) map[string]string {
	files := fluxTenants(n)
	var resources, patches strings.Builder
	for i := range n {
		fmt.Fprintf(&resources, "- tenants/%d/release.yaml\n", i)
		fmt.Fprintf(&patches, "- {target: {name: t%d}, patch: '[{op: add, path: /spec/values/pro, value: true}]'}\n", i)
	}
	files["kustomization.yaml"] = "resources:\n" + resources.String() + "patches:\n" + patches.String()
	return files
}

// BenchmarkLintRepository measures the CPU time and the peak memory of a process, at two sizes of a repository.
func BenchmarkLintRepository(b *testing.B) {
	binary := buildBinary(b)
	for _, repository := range []struct {
		name  string
		size  int
		files func(int) map[string]string
	}{
		{"kustomize", 500, unrelatedKustomizations}, {"kustomize", 5000, unrelatedKustomizations}, {"flux", 250, fluxTenants}, {"flux", 2500, fluxTenants},
		{"patched", 250, patchedFluxTenants}, {"patched", 2500, patchedFluxTenants},
	} {
		dir, named := b.TempDir(), []string{"--skip-others", "--root", "."}
		for name, text := range repository.files(repository.size) {
			path := filepath.Join(dir, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
				b.Fatal(err)
			}
			named = append(named, name)
		}
		slices.Sort(named[3:])
		for _, args := range [][]string{nil, named} {
			b.Run(fmt.Sprintf("%s/%d/named=%t", repository.name, repository.size, args != nil), func(b *testing.B) {
				for b.Loop() {
					cmd := exec.Command(binary, append([]string{"lint", "--strict"}, args...)...)
					cmd.Dir = dir
					if out, err := cmd.CombinedOutput(); err != nil {
						b.Fatalf("%v: %.1000s", err, out)
					}
					b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), "cpu-s")
					b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MiB")
				}
			})
		}
	}
}
