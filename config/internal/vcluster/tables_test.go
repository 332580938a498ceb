package vcluster

import (
	"strings"
	"testing"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

func TestEveryKeyHasATypeAndAParent(t *testing.T) {
	var walk func(key *shape.Key, path string)
	walk = func(key *shape.Key, path string) {
		for _, child := range key.Children {
			for _, form := range child.Forms {
				if form.Type == 0 || form.Releases&^key.Releases() != 0 {
					t.Errorf("%s%s has type %d in %s, and its parent is in %s", path, child.Name, form.Type, form.Releases, key.Releases())
				}
			}
			walk(child, path+child.Name+".")
		}
	}
	walk(Keys(), "")
	for r := range Known().All() {
		if last := lastVersion(r); last == nil || last.Minor() != uint64(r) {
			t.Errorf("the last version of %s is %v", r, last)
		}
	}
}

func TestEveryMoveCanBeMade(t *testing.T) {
	c := carrier{target: Newest, distro: K3s}
	for _, m := range parsedMoves().all {
		if m.to == "" {
			continue
		}
		if !(carrier{target: m.since}).isRead(yamltree.ParsePath(m.to)) {
			t.Errorf("%s moves to %s, which %s does not read", m.from, m.to, m.since)
		}
		_, hasConversion := conversionOf(m)
		isSpecial := m.from == isolationSwitch || m.from == "proLicenseSecret" || m.to == genericSync
		if strings.Contains(m.note, "shape") && !hasConversion && !isSpecial {
			t.Errorf("%s has no conversion for %q", m.from, m.note)
		}
		if image := yamltree.NewMap(yamltree.Entry{Key: "tag", Value: yamltree.NewString("v1")}); m.says(imageShape) {
			if moved, reason := c.reshapeDown(m, placement{}.at(m.to, image)); len(moved) == 0 {
				t.Errorf("%s has no default repository: %s", m.to, reason)
			}
		}
	}
}

func TestResolveVersion(t *testing.T) {
	for text, want := range map[string]string{
		"0.19.5": "0.19.5", "v0.19.11": "0.19.11", "0.20.0-beta.1": "0.20.0-beta.1",
		"0.19": "0.19.10", "0.19.x": "0.19.10", "~0.22.1": "0.22.6", "^0.15.0": "0.15.7",
		">=0.18.0 <0.20.0": "0.19.10", "<=0.19.3": "0.19.3", "0.17.x || 0.21.*": "0.21.6",
		"": "0.36.1", "*": "0.36.1", ">=0.30.0": "0.36.1", ">=0.40.0": "0.40.0", "0.13.x": "0.13.0", "0.37.x": "0.37.0",
		"main": "", "${VERSION}": "",
	} {
		got := ""
		if version, ok := ResolveVersion(text); ok {
			got = version.String()
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestSplitImage(t *testing.T) {
	for image, want := range map[string]string{
		"rancher/k3s:v1":           "|rancher/k3s|v1",
		"localhost:5000/a/b":       "localhost:5000|a/b|",
		"ghcr.io/a/b:v1@sha256:00": "ghcr.io|a/b|v1@sha256:00",
		"alpine@sha256:00":         "||",
	} {
		parts := splitImage(yamltree.NewString(image))
		if got := parts.Get("registry").Scalar() + "|" + parts.Get("repository").Scalar() + "|" + parts.Get("tag").Scalar(); got != want {
			t.Errorf("%s gave %s, want %s", image, got, want)
		}
	}
}

func BenchmarkParseTables(b *testing.B) {
	for b.Loop() {
		parseKeys()
		parseMoves()
	}
}

func TestEveryChartHasDefaults(t *testing.T) {
	for r := range Known().All() {
		for _, distro := range Distros() {
			if view := (Chart{Release: r, Distro: distro}).View(nil); view.Defaults(nil).Get("sync") == nil || !view.FailsWithout(yamltree.ParsePath("sync")) {
				t.Errorf("defaults.tsv lacks %s for %s", r, distro)
			}
		}
	}
}

func TestAMisspeltNullDoesNotStopTheSyncer(t *testing.T) {
	format := &shape.Key{}
	for text, isRefused := range map[string]bool{"null": false, "{enabled: true}": true} {
		storage := ReadStorage(yamltree.Literal("sync: {toHost: {pods: {enabled: true}, persistentVolume: "+text+"}}"), format)
		if len(storage.Findings) != 1 || finding.HasError(storage.Findings) != isRefused {
			t.Errorf("%s gave %v", text, storage.Findings)
		}
	}
}
