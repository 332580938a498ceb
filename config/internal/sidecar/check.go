package sidecar

import (
	"fmt"
	"slices"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/settingsv1"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Check returns what is wrong with volbridge's part in values, or with its absence.
func Check(values *yamltree.Node, chart vcluster.Chart) []finding.Finding {
	present, claims := vcluster.FindInjected(values, chart.Release), ClaimSyncer(chart.Release)
	claimsAreOff := values.Get(claims).Scalar() == "false"
	if !present.Any() {
		if !claimsAreOff || chart.HasOtherValues || values.Get("privateNodes.enabled").IsTrue() || values.Get("controlPlane.standalone.enabled").IsTrue() {
			return nil
		}
		return []finding.Finding{finding.AsWarning(finding.At(values, yamltree.ParsePath(claims), finding.ClaimsUnserved,
			claims+" is false and volbridge is not in these values, so no claim will be bound",
			"add it with volbridge inject, or with inject --chart if its chart runs beside this vCluster"))}
	}

	findings := slices.Concat(Obstacles(values, chart.Release), emptyBackups(values, chart.Release), checkSecret(values, chart))
	for _, rival := range RivalSyncers(chart.Release) {
		if values.Get(rival).IsTrue() || rival == claims && !claimsAreOff && !chart.HasOtherValues {
			findings = append(findings, finding.At(values, yamltree.ParsePath(rival), finding.SidecarConflict,
				rival+" is on, so vCluster and volbridge would fight over the same objects", "set it to false, and turn it on in volbridge's settings instead"))
		}
	}
	if present.Settings == nil {
		return findings
	}
	settings, faults := DecodeInjected(present)
	findings = append(findings, faults...)
	if !finding.HasError(faults) {
		findings = append(findings, checkScheduler(values, chart, settings)...)
	}
	if present.Container != nil && !finding.HasError(faults) && !chart.HasOtherValues {
		findings = append(findings, checkRights(values, settings)...)
	}
	return findings
}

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
	if settings.Naming == config.NamingSame {
		findings = append(findings, finding.At(root, yamltree.ParsePath("naming"), finding.SidecarConflict,
			"naming: same cannot serve a vCluster, whose pods look for their claims under other names", "remove it"))
	}
	return settings, findings
}

// checkScheduler warns of a scheduler in the tenant that is not shown the host's CSI objects, as vCluster's own syncers would.
func checkScheduler(values *yamltree.Node, chart vcluster.Chart, settings config.Settings) []finding.Finding {
	scheduler := chart.Scheduler(values)
	off := slices.DeleteFunc([]string{"sync.fromHost.csiDrivers.enabled", "sync.fromHost.csiNodes.enabled", "sync.fromHost.csiStorageCapacities.enabled"},
		func(setting string) bool { return switchAt(settings, setting) == config.ModeOn })
	if scheduler == "" || len(off) == 0 {
		return nil
	}
	return []finding.Finding{finding.AsWarning(finding.At(values, yamltree.ParsePath(scheduler), finding.SidecarScheduler,
		scheduler+" is on, but volbridge does not sync the host's CSI objects, so this scheduler can place a pod where its volume cannot be made",
		"set "+finding.Join(off, "and")+" to true in volbridge's settings, and run volbridge inject again"))}
}

func checkRights(values *yamltree.Node, settings config.Settings) []finding.Finding {
	rights, err := RightsFor(settings, ClusterRoleMode(values))
	if err != nil {
		const path = "rbac.clusterRole.enabled"
		return []finding.Finding{finding.At(values, yamltree.ParsePath(path), finding.SidecarRights,
			fmt.Sprintf("%s is false, but volbridge's %v", path, err), "set it to auto, or turn that setting off")}
	}
	if values.Get("rbac.role.enabled").Scalar() == "false" {
		return []finding.Finding{finding.AsWarning(finding.At(values, yamltree.ParsePath("rbac.role.enabled"), finding.SidecarRights,
			"rbac.role.enabled is false, so volbridge is not given the rules under rbac.role", "grant them to vCluster's service account yourself"))}
	}
	var findings []finding.Finding
	for _, grant := range rights.Grants(values) {
		path, rules := grant.Path, grant.Rules
		given, _ := values.Find(path)
		if i := slices.IndexFunc(rules, func(rule *yamltree.Node) bool { return !allowAll(given.Value.Elements(), rule) }); i >= 0 {
			findings = append(findings, finding.AsWarning(finding.At(values, path, finding.SidecarRights,
				fmt.Sprintf("%s lacks rights on %s that volbridge's settings call for", path, Resource(rules[i])), "run volbridge inject on this file again")))
		}
	}
	return findings
}
