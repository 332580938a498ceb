package vcluster

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

const (
	snapshots        = "sync.toHost.volumeSnapshots.enabled"
	snapshotContents = "sync.toHost.volumeSnapshotContents.enabled"
	snapshotClasses  = "sync.fromHost.volumeSnapshotClasses.enabled"
	persistence      = "controlPlane.statefulSet.persistence"
	backingStore     = "controlPlane.backingStore"
	etcdPersistence  = backingStore + ".etcd.deploy.statefulSet.persistence"
)

// checkMeaning finds storage values that Helm accepts, but that stop the syncer or do nothing.
func (c Chart) checkMeaning(values *yamltree.Node) []Problem {
	m := &meaning{Chart: c, values: values}
	m.classesBothWays()
	m.schedulerWithoutNodes()
	m.hostClasses()
	m.snapshots()
	m.embeddedDatabase()
	m.dataClaim()
	return m.problems
}

type meaning struct {
	Chart
	values   *yamltree.Node
	problems []Problem
}

// get returns a value only if the release reads it.
func (m *meaning) get(path string) *yamltree.Node {
	value := m.values.Get(path)
	if value == nil || !m.Reads(path) {
		return nil
	}
	return value
}

// firstOn returns the first of paths that is true, or "".
func (m *meaning) firstOn(paths ...string) string {
	for _, path := range paths {
		if m.get(path).IsTrue() {
			return path
		}
	}
	return ""
}

// isOff reports whether a switch that is off by default is sure to be off.
func (m *meaning) isOff(path string) bool {
	return m.get(path) == nil || m.get(path).Text == "false"
}

func (m *meaning) byLayout(before, since string) string {
	if m.hasSchema() {
		return since
	}
	return before
}

func (m *meaning) report(severity finding.Severity, rule finding.Rule, path, message, remedy string) {
	at := yamltree.ParsePath(path)
	f := finding.At(m.values, at, rule, message, remedy)
	f.Severity = severity
	m.problems = append(m.problems, Problem{Finding: f, At: at})
}

// reportMissing reports a value that is fatal without another, which unread values may hold.
func (m *meaning) reportMissing(rule finding.Rule, path, fault, remedy string) {
	m.report(m.severityOfMissing(), rule, path, m.Label+" refuses to start with "+fault, remedy)
	m.problems[len(m.problems)-1].NeedsAuthor = true
}

func (m *meaning) severityOfMissing() finding.Severity {
	if m.HasOtherValues {
		return finding.Warning
	}
	return finding.Error
}

// Scheduler returns the key that has the tenant schedule its own pods, or "".
func (c Chart) Scheduler(values *yamltree.Node) string {
	return (&meaning{Chart: c, values: values}).schedulerSwitch()
}

func (m *meaning) schedulerSwitch() string {
	if m.firstOn("controlPlane.distro.k3s.enabled") == "" {
		if path := m.firstOn("controlPlane.distro.k8s.scheduler.enabled"); path != "" {
			return path
		}
	}
	return m.firstOn("sync.nodes.enableScheduler", "controlPlane.advanced.virtualScheduler.enabled", "sync.toHost.pods.hybridScheduling.enabled")
}

func (m *meaning) tenantClasses() string {
	return m.firstOn("sync.storageclasses.enabled", "sync.toHost.storageClasses.enabled")
}

func (m *meaning) classesBothWays() {
	fromHost := m.firstOn("sync.hoststorageclasses.enabled", "sync.legacy-storageclasses.enabled", "sync.fromHost.storageClasses.enabled")
	if toHost := m.tenantClasses(); toHost != "" && fromHost != "" {
		m.report(finding.Error, finding.ClassesBothWays, fromHost,
			fmt.Sprintf("%s refuses to start with classes synced both ways: %s and %s are both on", m.Label, toHost, fromHost),
			"turn one off, or leave classes to volbridge, which syncs both ways")
	}
}

func (m *meaning) schedulerWithoutNodes() {
	nodes := m.byLayout("sync.nodes.enabled", "sync.fromHost.nodes.enabled")
	byFlag := slices.ContainsFunc(m.get(extraArgs).Elements(), func(arg *yamltree.Node) bool {
		return strings.HasPrefix(arg.Text, syncFlag) && strings.Contains(arg.Text, "nodes")
	})
	if scheduler := m.schedulerSwitch(); scheduler != "" && m.isOff(nodes) && !byFlag {
		m.reportMissing(finding.SchedulerNodes, scheduler, scheduler+" on and node sync off", "set "+nodes+" to true")
	}
}

func (m *meaning) hostClasses() {
	claims := m.get(m.byLayout("sync.persistentvolumeclaims.enabled", "sync.toHost.persistentVolumeClaims.enabled"))
	impliedOn := m.schedulerSwitch() != "" && claims.Scalar() != "false" && m.tenantClasses() == ""

	const old, section = "sync.hoststorageclasses.enabled", "sync.fromHost.storageClasses"
	if impliedOn && m.get(old).Scalar() == "false" {
		m.report(finding.Warning, finding.NoEffect, old,
			old+" has no effect: the scheduler with claim sync turns it on",
			"remove it, or turn on sync.storageclasses instead")
	}
	mode := m.get(section + ".enabled").Scalar()
	isOff := mode == "false" || (mode == "auto" || mode == "" && !m.HasOtherValues) && !impliedOn
	hasSelector := !m.get(section+".selector.matchLabels").IsEmpty() || !m.get(section+".selector.matchExpressions").IsEmpty()
	if isOff && hasSelector {
		m.report(finding.Warning, finding.NoEffect, section+".selector",
			section+".selector offers no class while class sync is off; auto is on only with the virtual scheduler and claim sync, and toHost.storageClasses off",
			"set "+section+".enabled to true")
	}
}

func (m *meaning) snapshots() {
	if m.Reads(snapshotContents) {
		for _, pair := range []struct{ key, partner string }{{snapshots, snapshotContents}, {snapshotContents, snapshots}} {
			if m.get(pair.key).IsTrue() && m.isOff(pair.partner) {
				m.reportMissing(finding.SnapshotPair, pair.key, pair.key+" on and "+pair.partner+" off", "turn both on, or both off")
			}
		}
	}
	if path := m.firstOn("deploy.volumeSnapshotController.enabled"); path != "" && m.isOff("privateNodes.enabled") {
		m.reportMissing(finding.SnapshotDeploy, path, path+" on and no private nodes", "turn it off: with shared nodes, the host's snapshot controller does the work")
	}
}

// usesOuterStore reports whether the data may live outside the control plane's pod.
func (m *meaning) usesOuterStore() bool {
	return slices.ContainsFunc([]string{"etcd.deploy", "etcd.external", "database.external"}, func(store string) bool {
		return !m.isOff("controlPlane.backingStore." + store + ".enabled")
	})
}

func (m *meaning) embeddedDatabase() {
	const path = "controlPlane.statefulSet.highAvailability.replicas"
	replicas, _ := strconv.Atoi(m.get(path).Scalar())
	if m.Release >= 21 && replicas > 1 && !m.usesOuterStore() && m.isOff("controlPlane.backingStore.etcd.embedded.enabled") {
		m.reportMissing(finding.EmbeddedReplicas, path, fmt.Sprintf("%d replicas on the embedded database", replicas),
			"use one replica, or turn on etcd or an external database under controlPlane.backingStore")
	}
}

func (m *meaning) dataClaim() {
	var cause, remedy string
	switch mode := m.get(persistence + ".volumeClaim.enabled").Scalar(); {
	case !m.get(persistence + ".volumeClaimTemplates").IsEmpty():
		cause, remedy = "volumeClaimTemplates replaces the data claim", "set it in the template"
	case mode == "false":
		cause, remedy = "the data claim is off", "remove it, or set volumeClaim.enabled to true"
	case (mode == "auto" || mode == "" && !m.HasOtherValues) && m.usesOuterStore() && m.isOff("controlPlane.backingStore.etcd.embedded.enabled"):
		cause, remedy = "auto makes a data claim only for the embedded database or embedded etcd", "remove it, or set volumeClaim.enabled to true"
	default:
		return
	}
	// A copy of the chart's defaults is not a wish.
	for _, key := range []struct{ name, chartDefault string }{{"storageClass", ""}, {"size", "5Gi"}, {"retentionPolicy", "Retain"}} {
		path := persistence + ".volumeClaim." + key.name
		if key.name == "retentionPolicy" && !m.get(persistence+".volumeClaimTemplates").IsEmpty() {
			continue // It is the StatefulSet's, and covers the templates too.
		}
		if value := m.get(path); value != nil && value.Text != key.chartDefault {
			m.report(finding.Warning, finding.NoEffect, path, path+" has no effect: "+cause, remedy)
		}
	}
}
