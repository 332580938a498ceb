package config_test

import "testing"

func TestSettingsWithNoEffectAreNoted(t *testing.T) {
	classes := func(text string) string { return "sync: {fromHost: {storageClasses: {" + text + "}}}" }
	lent := func(text string) string { return "sync: {fromHost: {persistentVolumeClaims: {" + text + "}}}" }
	claims := func(text string) string { return "sync: {toHost: {persistentVolumeClaims: {" + text + "}}}" }
	for _, test := range []struct {
		text  string
		notes []string
	}{
		{claims("selector: {matchLabels: {a: b}}"), nil},
		{claims(`enabled: false, selector: {matchLabels: {a: ""}}`), []string{"selector has no effect while"}},
		{claims("enabled: false, selector: {matchLabels: {a: null}, matchExpressions: []}"), nil},
		{"policy: {allowedDrivers: [nfs], allowedProvisioners: [nfs]}", []string{"persistentVolumes is off", "storageClasses is off"}},
		{"policy: {allowedDrivers: [nfs]}\nsync: {toHost: {persistentVolumes: {enabled: true}}}", nil},
		{"policy: {keepDeleted: {for: 72h, upTo: 500Gi}}", nil},
		{"policy: {keepDeleted: {for: 72h}}", []string{"is set without policy.keepDeleted.upTo"}},
		{"policy: {keepDeleted: {upTo: 500G}}", []string{"upTo has no effect"}},
		{classes(`enabled: false, default: ""`), nil},
		{classes("enabled: false, mappings: {byName: {a: b}}, default: c"), []string{"mappings has no effect on what", "default has no effect on what"}},
		{classes("default: c"), nil},
		{classes("default: b, mappings: {byName: {a: b}}"), nil},
		{classes("default: c, mappings: {byName: {a: b}}"), []string{`no class is offered under the name "c"`}},
		{classes("default: c, mappings: {byName: {a: b}}, selector: {matchLabels: {x: z}}"), nil},
		{classes("default: a, mappings: {byName: {a: b}}, selector: {matchLabels: {x: z}}"), []string{`under the name "a"`}},
		{"sync: {fromHost: {volumeAttributesClasses: {mappings: {byName: {a: b}}}}}", nil},
		{"sync: {fromHost: {volumeAttributesClasses: {enabled: false, mappings: {byName: {a: b}}}}}", []string{"volumeAttributesClasses is off"}},
		{"sync: {fromHost: {volumeSnapshotClasses: {selector: {matchLabels: {a: b}}}}}", []string{"toHost.volumeSnapshots is off"}},
		{"sync: {fromHost: {volumeSnapshotClasses: {enabled: true, selector: {matchLabels: {a: b}}}}}", nil},
		{"sync: {fromHost: {volumeSnapshotClasses: {enabled: false, selector: {matchLabels: {a: b}}}}}", []string{"volumeSnapshotClasses is off"}},
		{lent("mappings: {byName: {a/b: c/d}}"), []string{"mappings has no effect while"}},
		{lent("enabled: true, mappings: {byName: {a/b: null}}"), []string{"no claim is named"}},
		{lent("enabled: true, mappings: {byName: {a/b: c/d}}"), nil},
		{"naming: same\n" + lent("enabled: true, mappings: {byName: {a/b: c/d, e/f: e/f}}"), []string{"lending a/b as c/d has no effect"}},
	} {
		t.Run(test.text, func(t *testing.T) {
			_, notes, err := load(t, nil, header+test.text)
			if err != nil {
				t.Fatal(err)
			}
			wantLines(t, notes, test.notes)
		})
	}
}
