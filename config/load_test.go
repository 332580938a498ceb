package config_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/config"
)

const header = "apiVersion: volbridge/v1\n"

// load reads the texts as the files 1.yaml, 2.yaml and so on.
func load(t *testing.T, env map[string]string, texts ...string) (config.Settings, []string, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, value := range env {
		t.Setenv(name, value)
	}
	var files []string
	for i, text := range texts {
		name := fmt.Sprintf("%d.yaml", i+1)
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		files = append(files, name)
	}
	return config.Load(files...)
}

func wantLines(t *testing.T, got []string, want []string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d lines, want %d:\n%s", len(got), len(want), strings.Join(got, "\n"))
	}
	for i := range want {
		if !strings.Contains(got[i], want[i]) {
			t.Errorf("line %d:\n got  %s\n want %s", i+1, got[i], want[i])
		}
	}
}

func TestLoad(t *testing.T) {
	tests := map[string]struct {
		files []string
		env   map[string]string
		want  func(*config.Settings)
		notes []string
	}{
		"nothing gives the defaults": {},
		"so does a version alone":    {files: []string{header}},
		"label keys keep case and dots": {
			files: []string{header + "sync: {toHost: {persistentVolumeClaims: {selector: {matchLabels: {example.com/Tier: Gold}}}}}"},
			want: func(s *config.Settings) {
				s.Sync.ToHost.PersistentVolumeClaims.Selector = metav1.LabelSelector{MatchLabels: map[string]string{"example.com/Tier": "Gold"}}
			},
		},
		"yes and off are booleans": {
			files: []string{header + "sync: {toHost: {persistentVolumes: {enabled: yes}}, fromHost: {storageClasses: {enabled: off}}}"},
			want: func(s *config.Settings) {
				s.Sync.ToHost.PersistentVolumes.Enabled = true
				s.Sync.FromHost.StorageClasses.Enabled = config.ModeOff
			},
		},
		"maps merge, lists are replaced, null unsets": {
			files: []string{
				header + "naming: same\npolicy: {allowedDrivers: [a, b]}\nsync: {toHost: {persistentVolumes: {enabled: true}}, fromHost: {storageClasses: {mappings: {byName: {a: one, b: two}}}}}",
				"naming: null\npolicy: {allowedDrivers: [nfs]}\nsync: {fromHost: {storageClasses: {mappings: {byName: {b: null, c: three}}}}}",
			},
			want: func(s *config.Settings) {
				s.Policy.AllowedDrivers = []string{"nfs"}
				s.Sync.ToHost.PersistentVolumes.Enabled = true
				s.Sync.FromHost.StorageClasses.Mappings.ByName = map[string]string{"a": "one", "c": "three"}
			},
		},
		"a variable beats inline settings, which beat files": {
			files: []string{header + "naming: vcluster\nsync: {fromHost: {storageClasses: {default: file}}}"},
			env: map[string]string{
				"VOLBRIDGE_SETTINGS":                              header + "naming: same\nsync: {fromHost: {storageClasses: {default: inline}}}",
				"VOLBRIDGE_SYNC_FROMHOST_STORAGECLASSES_DEFAULT":  "variable",
				"VOLBRIDGE_SYNC_TOHOST_PERSISTENTVOLUMES_ENABLED": "true",
				"VOLBRIDGE_POLICY_ALLOWEDHOSTPATHS":               "/a, /b",
				"VOLBRIDGE_SYNC_SERVICE_HOST":                     "set by Kubernetes",
			},
			want: func(s *config.Settings) {
				s.Naming = config.NamingSame
				s.Sync.FromHost.StorageClasses.Default = "variable"
				s.Sync.ToHost.PersistentVolumes.Enabled = true
				s.Policy.AllowedHostPaths = []string{"/a", "/b"}
			},
		},
		"a setting with no effect is noted": {
			files: []string{header + "policy:\n  allowedHostPaths: [/mnt]\n"},
			want:  func(s *config.Settings) { s.Policy.AllowedHostPaths = []string{"/mnt"} },
			notes: []string{"1.yaml:3:3: policy.allowedHostPaths has no effect while sync.toHost.persistentVolumes is off"},
		},
		"so is a default class under its host name": {
			files: []string{header + "sync: {fromHost: {storageClasses: {default: gp3, mappings: {byName: {gp3: fast}}}}}"},
			want: func(s *config.Settings) {
				s.Sync.FromHost.StorageClasses.Default = "gp3"
				s.Sync.FromHost.StorageClasses.Mappings.ByName = map[string]string{"gp3": "fast"}
			},
			notes: []string{`no class is offered under the name "gp3"`},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			got, notes, err := load(t, test.env, test.files...)
			if err != nil {
				t.Fatal(err)
			}
			want := config.Default()
			if test.want != nil {
				test.want(&want)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("settings (-want +got):\n%s", diff)
			}
			wantLines(t, notes, test.notes)
		})
	}
}

func TestLoadReportsEveryFault(t *testing.T) {
	tests := map[string]struct {
		files []string
		env   map[string]string
		want  []string
	}{
		"keys, types and values": {
			files: []string{header + `naming: Same
sync:
  tohost: {}
  toHost:
    persistentVolumes: true
    storageClasses: {enabled: "true"}
  persistentvolumes: {enabled: true}
policy:
  allowedHostPaths: [/ok, data, /a/../b, /mnt/*]
`},
			want: []string{
				`1.yaml:2:1: naming must be vcluster, k3k or same, not "Same": did you mean same?`,
				`1.yaml:4:3: volbridge/v1 has no key sync.tohost: did you mean sync.toHost?`,
				`1.yaml:6:5: sync.toHost.persistentVolumes must be a map, not the boolean true: set sync.toHost.persistentVolumes.enabled to true`,
				`1.yaml:7:22: sync.toHost.storageClasses.enabled must be true or false, not the string "true": remove the quotes`,
				`1.yaml:8:3: volbridge/v1 has no key sync.persistentvolumes: did you mean sync.toHost.persistentVolumes?`,
				`1.yaml:10:27: "data" in policy.allowedHostPaths[1] is not an absolute path`,
				`1.yaml:10:33: "/a/../b" in policy.allowedHostPaths[2] is not an absolute path`,
				`1.yaml:10:42: "/mnt/*" in policy.allowedHostPaths[3] holds a *`,
			},
		},
		"selectors": {
			files: []string{header + `sync:
  fromHost:
    storageClasses:
      selector:
        matchLabels:
          a.b/c d: x
          tier: not valid
        matchExpressions:
        - {key: a, operator: in, values: [b]}
        - {key: a, operator: In}
        - {key: a, operator: Exists, values: [b]}
        - {operator: Exists}
`},
			want: []string{
				`1.yaml:7:11: "a.b/c d" in`, `1.yaml:8:11: "not valid" in`, `1.yaml:10:20: "in" in`,
				"needs at least one value", "takes no values", `1.yaml:13:11: "" in`,
			},
		},
		"two host classes under one name": {
			files: []string{header + "sync: {fromHost: {storageClasses: {mappings: {byName: {\n a.b: fast,\n c: fast}}}}}"},
			want:  []string{`1.yaml:4:2: "fast" in sync.fromHost.storageClasses.mappings.byName.c is the tenant's name for two host objects`},
		},
		"class names": {
			files: []string{header + "sync: {fromHost: {storageClasses: {mappings: {byName: {\n A.b: fast,\n c: a_b}}}}}"},
			want:  []string{`1.yaml:3:2: "A.b" in`, `1.yaml:4:2: "a_b" in`},
		},
		"a later file does not hide a fault": {
			files: []string{header + "naming: [same]", header + "naming: same\nnaming: same"},
			want:  []string{"1.yaml:2:1: naming must be", "2.yaml:3:1: naming is given again"},
		},
		"another format": {
			files: []string{"apiVersion: volbridge/v2"},
			want:  []string{`1.yaml:1:1: apiVersion must be volbridge/v1, not "volbridge/v2"`},
		},
		"an empty choice": {
			files: []string{header + `naming: ""`},
			want:  []string{`1.yaml:2:1: "" in naming is not allowed: use vcluster, k3k or same`},
		},
		"variables": {
			env: map[string]string{
				"VOLBRIDGE_NAMING":   "other",
				"VOLBRIDGE_SETTINGS": header + "\tnaming: same",
				"VOLBRIDGE_SYNC_TOHOST_PERSISTENTVOLUME_ENABLED": "true",
			},
			want: []string{
				"VOLBRIDGE_NAMING:1:1: naming must be",
				"VOLBRIDGE_SETTINGS:2:1: a tab indents",
				"did you mean VOLBRIDGE_SYNC_TOHOST_PERSISTENTVOLUMES_ENABLED?",
			},
		},
		"control characters stay text": {
			files: []string{header + `"a\e[2J\nb": 1`},
			want:  []string{`has no key a\x1b[2J\nb`},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			_, _, err := load(t, test.env, test.files...)
			if err == nil {
				t.Fatal("got no error")
			}
			wantLines(t, strings.Split(err.Error(), "\n")[1:], test.want)
		})
	}
}

func TestEmptyFileIsNotTakenForTheDefaults(t *testing.T) {
	for _, text := range []string{"", "# nothing yet\n", "---\n", "\ufeff\r\n"} {
		if _, _, err := load(t, nil, text); err == nil || !strings.Contains(err.Error(), "is empty") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
