package rules

import (
	"fmt"
	"slices"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/sidecar"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// sidecarRules check volbridge's part in the values, or its absence.
func sidecarRules() []rule {
	return []rule{
		{check: (*checker).unservedClaims},
		{at: sidecar.Volumes, check: besideVolbridge((*checker).wrongSecret)},
		{check: besideVolbridge((*checker).rivalSyncers)},
		{check: (*checker).injectedSettings},
	}
}

func (m *checker) injected() vcluster.Injected { return vcluster.FindInjected(m.Values, m.Release) }

// besideVolbridge limits a check to values that have the sidecar, or the mark of our chart.
func besideVolbridge(check func(*checker, field)) func(*checker, field) {
	return func(m *checker, f field) {
		if m.injected().Any() {
			check(m, f)
		}
	}
}

func (m *checker) unservedClaims(root field) {
	claims := root.get(sidecar.ClaimSyncer(m.Release))
	needsNone := root.isOn(privateNodes) || root.isOn("controlPlane.standalone.enabled")
	if claims.text() == "false" && !m.injected().Any() && !m.HasOtherValues && !needsNone {
		m.warn(finding.ClaimsUnserved, claims, claims.path.String()+" is false and volbridge is not in these values, so no claim will be bound",
			"add it with volbridge inject, or with inject --chart if its chart runs beside this vCluster")
	}
}

func (m *checker) wrongSecret(field) {
	if why := sidecar.WrongSecret(m.Values, m.Chart); why != "" {
		m.warn(finding.SidecarSecret, field{path: sidecar.SecretPath(m.Values)},
			"the sidecar would wait for a Secret that never comes: "+why, "run volbridge inject on this file again, or write vc- and the vCluster's name")
	}
}

func (m *checker) rivalSyncers(root field) {
	for _, rival := range sidecar.RivalSyncers(m.Release) {
		f := root.get(rival)
		isOnByDefault := rival == sidecar.ClaimSyncer(m.Release) && f.text() != "false" && !m.HasOtherValues
		if f.value.IsTrue() || isOnByDefault {
			m.fail(finding.SidecarConflict, f, rival+" is on, so vCluster and volbridge would fight over the same objects",
				"set it to false, and turn it on in volbridge's settings instead")
		}
	}
}

// injectedSettings checks the settings, and then that the values give what they call for.
func (m *checker) injectedSettings(root field) {
	present := m.injected()
	if present.Settings == nil {
		return
	}
	settings, faults := sidecar.DecodeInjected(present)
	for _, fault := range faults {
		m.problems = append(m.problems, vcluster.Problem{Finding: fault, At: present.SettingsPath, NeedsAuthor: true})
	}
	if finding.HasError(faults) {
		return
	}
	m.blindScheduler(settings)
	if present.Container != nil && !m.HasOtherValues {
		m.missingRights(root, settings)
	}
}

// blindScheduler warns of a scheduler in the tenant that is not shown the host's CSI objects, as vCluster's own syncers would.
func (m *checker) blindScheduler(settings config.Settings) {
	off := slices.DeleteFunc([]string{"sync.fromHost.csiDrivers.enabled", "sync.fromHost.csiNodes.enabled", "sync.fromHost.csiStorageCapacities.enabled"},
		func(setting string) bool { return sidecar.SwitchAt(settings, setting) == config.ModeOn })
	if scheduler := m.Scheduler(); scheduler != "" && len(off) > 0 {
		m.warn(finding.SidecarScheduler, m.at(scheduler),
			scheduler+" is on, but volbridge does not sync the host's CSI objects, so this scheduler can place a pod where its volume cannot be made",
			"set "+finding.Join(off, "and")+" to true in volbridge's settings, and run volbridge inject again")
	}
}

func (m *checker) missingRights(root field, settings config.Settings) {
	rights, err := sidecar.RightsFor(settings, sidecar.ClusterRoleMode(root.value))
	if err != nil {
		m.fail(finding.SidecarRights, root.get("rbac.clusterRole.enabled"),
			fmt.Sprintf("rbac.clusterRole.enabled is false, but volbridge's %v", err), "set it to auto, or turn that setting off")
		return
	}
	if role := root.get("rbac.role.enabled"); role.text() == "false" {
		m.warn(finding.SidecarRights, role,
			"rbac.role.enabled is false, so volbridge is not given the rules under rbac.role", "grant them to vCluster's service account yourself")
		return
	}
	for _, grant := range rights.Grants(root.value) {
		given := root.get(grant.Path.String())
		if i := slices.IndexFunc(grant.Rules, func(ours *yamltree.Node) bool { return !sidecar.AllowAll(given.value.Elements(), ours) }); i >= 0 {
			m.warn(finding.SidecarRights, given,
				fmt.Sprintf("%s lacks rights on %s that volbridge's settings call for", given.path, sidecar.Resource(grant.Rules[i])), "run volbridge inject on this file again")
		}
	}
}
