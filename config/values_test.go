package config_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/volbridge/volbridge/config"
)

func TestLoadReadsVClusterValues(t *testing.T) {
	const intro = "1.yaml has no apiVersion, so it is read as vCluster values"
	volumesOn := func(s *config.Settings) { s.Sync.ToHost.PersistentVolumes.Enabled = true }
	for name, test := range map[string]struct {
		text  string
		want  func(*config.Settings)
		notes []string
	}{
		"new layout": {
			"controlPlane: {distro: {k8s: {enabled: true}}}\nsync:\n  toHost:\n    persistentVolumes: {enabled: true}\n", volumesOn,
			[]string{intro, "1.yaml:4: sync.toHost.persistentVolumes.enabled is read as sync.toHost.persistentVolumes.enabled: true"},
		},
		"old layout": {
			"vcluster: {image: rancher/k3s}\nsync:\n  persistentvolumes: {enabled: true}\n", volumesOn,
			[]string{intro, "1.yaml:3: sync.persistentvolumes.enabled is read as sync.toHost.persistentVolumes.enabled: true"},
		},
		"a syncer's flag":  {"syncer: {extraArgs: [--sync=persistentvolumes]}", volumesOn, []string{intro, "syncer.extraArgs[0] is read as"}},
		"a parent chart's": {"vcluster: {sync: {persistentvolumes: {enabled: true}}}", volumesOn, []string{intro, "vcluster.sync.persistentvolumes.enabled is read as"}},
		"both layouts, and classes both ways": {
			"sync:\n  hoststorageclasses: {enabled: true}\n  toHost: {storageClasses: {enabled: true}}\n",
			func(s *config.Settings) {
				s.Sync.ToHost.StorageClasses.Enabled = true
				s.Sync.FromHost.StorageClasses.Enabled = config.ModeOn
			},
			[]string{intro, "1.yaml:3:", "1.yaml:2:"},
		},
		"storage that we do not sync": {
			"sync: {toHost: {volumeSnapshotContents: {enabled: true}}}", func(*config.Settings) {},
			[]string{intro, "volbridge has no setting for sync.toHost.volumeSnapshotContents.enabled"},
		},
		"snapshots": {
			"sync: {volumesnapshots: {enabled: true}}", func(s *config.Settings) { s.Sync.ToHost.VolumeSnapshots.Enabled = true },
			[]string{intro, "sync.volumesnapshots.enabled is read as sync.toHost.volumeSnapshots.enabled: true"},
		},
		"auto with no scheduler": {"controlPlane: {distro: {}}\nsync: {fromHost: {csiNodes: {enabled: auto}}}", func(*config.Settings) {}, []string{intro}},
		"auto with a scheduler": {
			"controlPlane: {advanced: {virtualScheduler: {enabled: true}}}\nsync: {fromHost: {csiNodes: {enabled: auto}, csiDrivers: {enabled: false}}}",
			func(s *config.Settings) {
				s.Sync.FromHost.CSINodes.Enabled, s.Sync.FromHost.CSIStorageCapacities.Enabled = true, true
			},
			[]string{intro, "csiDrivers.enabled: false", "csiNodes.enabled: true", "csiStorageCapacities.enabled: true"},
		},
		"a slip that is not about storage": {
			"controlPlane: {newThing: 1}", func(*config.Settings) {},
			[]string{intro, "vCluster has no key controlPlane.newThing"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, notes, err := load(t, nil, test.text)
			if err != nil {
				t.Fatal(err)
			}
			want := config.Default()
			test.want(&want)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("settings (-want +got):\n%s", diff)
			}
			wantLines(t, notes, test.notes)
		})
	}
}

func TestLoadRefusesValuesThatWouldBeMisread(t *testing.T) {
	for text, want := range map[string]string{
		"sync: {toHost: {persistentVolume: {enabled: true}}}": "did you mean sync.toHost.persistentVolumes?",
		"sync: {toHost: {persistentVolumes: {enable: true}}}": "did you mean sync.toHost.persistentVolumes.enabled?",
		"sync: {persistentVolumes: {enabled: true}}":          "has no key sync.persistentVolumes",
		"sync: {tohost: {persistentVolumes: {enabled: on}}}":  "did you mean sync.toHost?",
		"snyc: {persistentvolumes: {enabled: true}}":          "did you mean sync?",
		"sync: {persistentvolumes: true}":                     "must be a map",
		"sync: {fromHost: {storageClasses: {enabled: Auto}}}": "did you mean auto?",
		"policy: {allowedDrivers: [nfs]}":                     `start the file with "apiVersion: volbridge/v1"`,
		"apiversion: volbridge/v1":                            `start the file with "apiVersion: volbridge/v1"`,
		"apiVersion: v1\nkind: ConfigMap":                     `a manifest of kind "ConfigMap"`,
		"{vcluster: {sync: {}}, syncer: {extraArgs: []}}":     "has no key vcluster.sync",
		"- a": "the file must be a map",

		"sync: {persistentvolumes: {enabled: true}, toHost: {persistentVolumes: {enabled: false}}}": "sets to another value",
	} {
		t.Run(text, func(t *testing.T) {
			if _, _, err := load(t, nil, text); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		})
	}
}
