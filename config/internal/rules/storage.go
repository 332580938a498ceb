package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/sidecar"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

const (
	snapshots        = "sync.toHost.volumeSnapshots.enabled"
	snapshotContents = "sync.toHost.volumeSnapshotContents.enabled"
	hostClasses      = "sync.fromHost.storageClasses"
	embeddedEtcd     = backingStore + ".etcd.embedded.enabled"
)

// storageRules find storage values that Helm accepts, but that stop the syncer or do nothing.
func storageRules() []rule {
	return []rule{
		{at: "sync", check: (*checker).classesBothWays},
		{check: (*checker).schedulerWithoutNodes},
		{until: 19, at: "sync.hoststorageclasses.enabled", check: func(m *checker, f field) {
			if f.text() == "false" && m.impliesHostClasses() {
				m.warn(finding.NoEffect, f, f.path.String()+" has no effect: the scheduler with claim sync turns it on", "remove it, or turn on sync.storageclasses instead")
			}
		}},
		{since: 26, at: hostClasses + ".selector", check: (*checker).idleClassSelector},
		{since: 21, until: 35, at: snapshots, check: needsPartner(snapshotContents)},
		{since: 21, until: 35, at: snapshotContents, check: needsPartner(snapshots)},
		{since: 29, until: 35, at: "deploy.volumeSnapshotController.enabled", check: func(m *checker, f field) {
			if f.value.IsTrue() && m.isOff(privateNodes) {
				m.cannotStart(finding.SnapshotDeploy, f, f.path.String()+" on and no private nodes", "turn it off: with shared nodes, the host's snapshot controller does the work")
			}
		}},
		{since: 21, at: "controlPlane.statefulSet.highAvailability.replicas", check: func(m *checker, f field) {
			if replicas, _ := strconv.Atoi(f.text()); replicas > 1 && !m.usesOuterStore() && m.isOff(embeddedEtcd) {
				m.cannotStart(finding.EmbeddedReplicas, f, fmt.Sprintf("%d replicas on the embedded database", replicas),
					"use one replica, or turn on etcd or an external database under controlPlane.backingStore")
			}
		}},
		{since: 20, at: persistence + ".volumeClaim", check: (*checker).idleDataClaim},
	}
}

// cannotStart reports a value that is fatal without another.
func (m *checker) cannotStart(name finding.Rule, f field, fault, remedy string) {
	m.add(f, true, m.severityOfMissing(), name, m.Label+" refuses to start with "+fault, remedy)
}

func (m *checker) tenantClasses() string {
	return m.FirstOn("sync.storageclasses.enabled", "sync.toHost.storageClasses.enabled")
}

func (m *checker) classesBothWays(field) {
	fromHost := m.FirstOn("sync.hoststorageclasses.enabled", "sync.legacy-storageclasses.enabled", hostClasses+".enabled")
	if toHost := m.tenantClasses(); toHost != "" && fromHost != "" {
		m.fail(finding.ClassesBothWays, m.at(fromHost),
			fmt.Sprintf("%s refuses to start with classes synced both ways: %s and %s are both on", m.Label, toHost, fromHost),
			"turn one off, or leave classes to volbridge, which syncs both ways")
	}
}

func (m *checker) schedulerWithoutNodes(field) {
	nodes := m.ByLayout("sync.nodes.enabled", "sync.fromHost.nodes.enabled")
	byFlag := slices.ContainsFunc(m.Get(extraArgs).Elements(), func(arg *yamltree.Node) bool {
		return strings.HasPrefix(arg.Text, "--sync") && strings.Contains(arg.Text, "nodes")
	})
	if scheduler := m.Scheduler(); scheduler != "" && m.isOff(nodes) && !byFlag {
		m.cannotStart(finding.SchedulerNodes, m.at(scheduler), scheduler+" on and node sync off", "set "+nodes+" to true")
	}
}

func (m *checker) impliesHostClasses() bool {
	return m.Scheduler() != "" && m.Get(sidecar.ClaimSyncer(m.Release)).Scalar() != "false" && m.tenantClasses() == ""
}

func (m *checker) idleClassSelector(selector field) {
	mode := m.Get(hostClasses + ".enabled").Scalar()
	isOff := mode == "false" || (mode == "auto" || mode == "" && !m.HasOtherValues) && !m.impliesHostClasses()
	if isOff && selector.count("matchLabels", "matchExpressions") > 0 && !isOverruled(selector.value, m.Given.Get(hostClasses+".enabled")) {
		m.warn(finding.NoEffect, selector,
			hostClasses+".selector offers no class while class sync is off; auto is on only with the virtual scheduler and claim sync, and toHost.storageClasses off",
			"set "+hostClasses+".enabled to true")
	}
}

func needsPartner(partner string) func(*checker, field) {
	return func(m *checker, f field) {
		if f.value.IsTrue() && m.isOff(partner) {
			m.cannotStart(finding.SnapshotPair, f, f.path.String()+" on and "+partner+" off", "turn both on, or both off")
		}
	}
}

// usesOuterStore reports whether the data may live outside the control plane's pod.
func (m *checker) usesOuterStore() bool {
	return slices.ContainsFunc([]string{"etcd.deploy", "etcd.external", "database.external"}, func(store string) bool {
		return !m.isOff(backingStore + "." + store + ".enabled")
	})
}

func (m *checker) idleDataClaim(claim field) {
	var cause, remedy string
	hasTemplates := !m.Get(persistence + ".volumeClaimTemplates").IsEmpty()
	switch mode := claim.get("enabled").text(); {
	case hasTemplates:
		cause, remedy = "volumeClaimTemplates replaces the data claim", "set it in the template"
	case mode == "false":
		cause, remedy = "the data claim is off", "remove it, or set volumeClaim.enabled to true"
	case (mode == "auto" || mode == "" && !m.HasOtherValues) && m.usesOuterStore() && m.isOff(embeddedEtcd):
		cause, remedy = "auto makes a data claim only for the embedded database or embedded etcd", "remove it, or set volumeClaim.enabled to true"
	default:
		return
	}
	// A copy of the chart's defaults is not a wish.
	for _, key := range []struct{ name, chartDefault string }{{"storageClass", ""}, {"size", "5Gi"}, {"retentionPolicy", "Retain"}} {
		if key.name == "retentionPolicy" && hasTemplates {
			continue // It is the StatefulSet's, and covers the templates too.
		}
		if f := claim.get(key.name); f.value != nil && f.text() != key.chartDefault {
			m.warn(finding.NoEffect, f, f.path.String()+" has no effect: "+cause, remedy)
		}
	}
}
