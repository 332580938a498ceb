package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"testing"
	"testing/fstest"
)

// futureChart is a made-up release that has a new key, and that runs etcd by default.
func futureChart() map[string]string {
	return map[string]string{
		"vcluster/Chart.yaml":  "apiVersion: v2\nname: vcluster\nversion: 0.45.2\n",
		"vcluster/values.yaml": "warp:\n  # Engages the drive.\n  enabled: false\n  name: a\ncontrolPlane: {backingStore: {etcd: {deploy: {enabled: true}}}}\n",
		"vcluster/values.schema.json": `{"type": "object", "additionalProperties": false, "properties": {
			"warp": {"$ref": "#/$defs/Warp", "description": "Faster than light."},
			"controlPlane": {"type": "object"},
			"plugins": {"anyOf": [{"type": "object", "patternProperties": {".*": {"type": "string"}}}, {"type": "object"}], "additionalProperties": {"type": "object"}},
			"sync": {"type": "object", "additionalProperties": false, "properties": {"toHost": {"type": "object", "additionalProperties": false,
				"properties": {"persistentVolumes": {"type": "object"}, "volumeSnapshots": {"type": "object"}}}}}},
			"$defs": {"Warp": {"type": "object", "additionalProperties": false, "required": ["name"], "properties": {
				"enabled": {"oneOf": [{"type": "string"}, {"type": "boolean"}]}, "name": {"type": "string", "pattern": "^[a-z]+$"},
				"factor": {"type": "integer", "maximum": 9}, "next": {"$ref": "#/$defs/Warp"}}}}}`,
	}
}

func TestAChartOnDiskIsTheJudge(t *testing.T) {
	files, inArchive := futureChart(), fstest.MapFS{}
	for name, text := range files {
		inArchive[name] = &fstest.MapFile{Data: []byte(text)}
	}
	files["redis/Chart.yaml"], files["redis/values.yaml"] = "name: redis", "auth: {}"
	inDir(t, files)
	var archive bytes.Buffer
	zipper := gzip.NewWriter(&archive)
	packer := tar.NewWriter(zipper)
	if err := errors.Join(packer.AddFS(inArchive), packer.Close(), zipper.Close(), os.WriteFile("chart.tgz", archive.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	for _, chart := range []string{"vcluster", "chart.tgz"} {
		lint := "lint - --chart " + chart
		for _, step := range []step{
			{line: lint, stdin: "warp: {enabled: true}", stdout: "1 file checked, for vcluster 0.45.2"},
			{line: lint, stdin: "warp: {factor: 10}", code: exitFailure, stdout: ":1:8: error…warp.factor does not fit: maximum"},
			{line: lint, stdin: "warp: {factor: }", code: exitFailure, stdout: "warp.factor is null, not integer [null-value]"},
			{line: lint, stdin: "plugins: {a: {image: b}}"},
			{line: lint, stdin: "plugins: {a: b}", code: exitFailure, stdout: "plugins.a must be a map"},
			{line: lint, stdin: "wrap: {}", code: exitFailure, stdout: "error: vcluster 0.45.2 has no key wrap…did you mean warp?"},
			{line: lint, stdin: "telemetry: {enabled: true}", code: exitFailure, stdout: "has no key telemetry"},
			{line: lint, stdin: "warp: {name: A}", code: exitFailure, stdout: "^[a-z]+$"},
			{line: lint, stdin: "warp: {name: null}", code: exitFailure, stdout: "warp has no name"},
			{line: lint, stdin: "sync: {persistentvolumes: {enabled: true}}", code: exitFailure, stdout: "reads sync.toHost.persistentVolumes.enabled"},
			{line: lint, stdin: "sync: {toHost: {volumeSnapshots: {enabled: false}}}", code: exitFailure, stdout: "[wrong-release]"},
			{line: lint, stdin: "controlPlane: {statefulSet: {highAvailability: {replicas: 3}}}", stdout: "1 file checked"},
			{line: lint + " --for vcluster@0.36", code: exitFailure, stdout: "0 files checked", stderr: "it is vcluster 0.45.2, not 0.36"},
			{line: "migrate - --to vcluster@0.45 --chart " + chart, stdin: "warp: {enabled: true}\nsync: {persistentvolumes: {enabled: true}}", stdout: "warp: {enabled: true} sync: toHost:", stderr: "to 0.45.2"},
			{line: "schema --for vcluster@0.45 --chart " + chart, stdout: `"warp"…"Engages the drive."…"default": false…"Faster than light."`},
		} {
			step.run(t)
		}
	}
	for path, cause := range map[string]string{"redis": "not vCluster's", "redis/Chart.yaml": "neither a directory nor a .tgz", ".": "no Chart.yaml", "none": "no such file"} {
		step{line: "schema --chart " + path, code: exitFailure, stderr: cause}.run(t)
	}
}
