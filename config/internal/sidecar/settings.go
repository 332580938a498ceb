package sidecar

import (
	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/settingsv1"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// DecodeInjected reads the inline settings. Its findings have their place in the file on disk.
func DecodeInjected(p vcluster.Injected) (config.Settings, []finding.Finding) {
	if !p.Settings.Is(yamltree.String) {
		return config.Default(), []finding.Finding{finding.New(p.Settings.Pos, p.SettingsPath, finding.WrongType,
			vcluster.SettingsVariable+" must be a string", `put "|" after "value:"`)}
	}
	file, err := yamltree.ParseEmbedded(p.Settings)
	if err != nil {
		return config.Default(), []finding.Finding{finding.Unreadable(err)}
	}
	return Decode(file.Documents...)
}

// Decode reads settings that are meant for a vCluster.
func Decode(layers ...*yamltree.Node) (config.Settings, []finding.Finding) {
	settings, findings := settingsv1.Decode(layers...)
	root := yamltree.Merge(layers...)
	if root.Is(yamltree.Map) && root.Get("apiVersion") == nil && !root.IsEmpty() {
		findings = append(findings, finding.At(root, yamltree.ParsePath("apiVersion"), finding.WrongValue,
			"apiVersion is missing, so these settings would be read as vCluster values", `start them with "apiVersion: `+config.APIVersion+`"`))
	}
	if settings.Naming == config.NamingSame || settings.Naming == config.NamingK3k {
		findings = append(findings, finding.At(root, yamltree.ParsePath("naming"), finding.SidecarConflict,
			"naming: "+string(settings.Naming)+" cannot serve a vCluster, whose pods look for their claims under other names", "remove it"))
	}
	return settings, findings
}
