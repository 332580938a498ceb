package bind

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

const (
	claims            = "sync.toHost.persistentVolumeClaims"
	volumes           = "sync.toHost.persistentVolumes"
	tenantClasses     = "sync.toHost.storageClasses"
	hostClasses       = "sync.fromHost.storageClasses"
	snapshots         = "sync.toHost.volumeSnapshots"
	snapshotClasses   = "sync.fromHost.volumeSnapshotClasses"
	attributesClasses = "sync.fromHost.volumeAttributesClasses"
	lentClaims        = "sync.fromHost.persistentVolumeClaims"
)

// withoutEffect warns of each setting that is valid, but can have no effect beside the others.
// It reads the tree because package config, which has the struct, imports this one.
func withoutEffect(keys *shape.Key, root *yamltree.Node) []finding.Finding {
	e := &effects{keys: keys, root: root}
	e.needsSwitch(claims+".selector", claims)
	e.needsSwitch(lentClaims+".mappings", lentClaims)
	e.needsSwitch("policy.allowedHostPaths", volumes)
	e.needsSwitch("policy.allowedDrivers", volumes)
	e.needsSwitch("policy.allowedProvisioners", tenantClasses)
	e.needsSwitch("policy.allowedAnnotations", claims)
	for _, part := range []string{".selector", ".mappings"} {
		e.needsSwitch(attributesClasses+part, attributesClasses)
		e.needsSwitch(snapshotClasses+part, snapshotClasses)
		if e.scalar(snapshotClasses+".enabled") == "auto" {
			e.needsSwitch(snapshotClasses+part, snapshots)
		}
	}
	e.keepDeleted()
	if e.isOff(hostClasses) {
		e.hiddenClasses()
	} else {
		e.defaultClass()
	}
	if !e.isOff(lentClaims) {
		e.lending()
	}
	return e.findings
}

type effects struct {
	keys     *shape.Key
	root     *yamltree.Node
	findings []finding.Finding
}

func (e *effects) needsSwitch(path, section string) {
	if e.isSet(path) && e.isOff(section) {
		e.warn(path, fmt.Sprintf("%s has no effect while %s is off", path, section), turnOn(section))
	}
}

func (e *effects) keepDeleted() {
	const period, bound = "policy.keepDeleted.for", "policy.keepDeleted.upTo"
	switch length, _ := time.ParseDuration(e.scalar(period)); { // It has been validated.
	case length > 0:
		if e.needsSwitch(period, claims); e.scalar(bound) == "" && !e.isOff(claims) {
			e.warnOf(finding.Unbounded, period, period+" is set without "+bound+", so a virtual cluster that deletes many PVCs can fill the host's storage",
				"set "+bound+" to the most that may be kept, such as 500Gi")
		}
	case e.scalar(bound) != "":
		e.warn(bound, bound+" has no effect while "+period+" is 0s", "set "+period+" to a time such as 72h, or remove it")
	}
}

func (e *effects) hiddenClasses() {
	// The catalogue is a fence, so it holds even when the tenant is not shown it.
	for _, path := range []string{hostClasses + ".selector", hostClasses + ".mappings", hostClasses + ".default"} {
		if e.isSet(path) {
			e.warn(path, fmt.Sprintf("%s has no effect on what the tenant is shown while %s is off, though its claims still go by it", path, hostClasses),
				turnOn(hostClasses))
		}
	}
}

func (e *effects) defaultClass() {
	const path = hostClasses + ".default"
	if name := e.scalar(path); name != "" && !e.mayOffer(name) {
		e.warn(path, fmt.Sprintf("%s has no effect: no class is offered under the name %q", path, name),
			"use the tenant's name for the class, which is the right-hand side in mappings.byName")
	}
}

func (e *effects) mayOffer(tenantName string) bool {
	byName := e.mappings(hostClasses)
	if len(byName) == 0 || slices.Contains(slices.Collect(maps.Values(byName)), tenantName) {
		return true
	}
	_, renamed := byName[tenantName]
	return !renamed && e.isSet(hostClasses+".selector")
}

func (e *effects) lending() {
	byName := e.mappings(lentClaims)
	if len(byName) == 0 {
		e.warn(lentClaims+".enabled", lentClaims+".enabled has no effect: no claim is named", "list the claims to lend in mappings.byName")
	}
	for _, host := range slices.Sorted(maps.Keys(byName)) {
		if tenant := byName[host]; tenant != host && e.scalar("naming") == "same" {
			e.warn(lentClaims+".mappings.byName",
				fmt.Sprintf("lending %s as %s has no effect: under `naming: same`, pods would look for %[2]s on the host", host, tenant),
				"use the same namespace and name on both sides")
		}
	}
}

func (e *effects) warn(path, message, remedy string) {
	e.warnOf(finding.NoEffect, path, message, remedy)
}

func (e *effects) warnOf(rule finding.Rule, path, message, remedy string) {
	e.findings = append(e.findings, finding.AsWarning(finding.At(e.root, yamltree.ParsePath(path), rule, message, remedy)))
}

func turnOn(section string) string { return "set " + section + ".enabled to true, or remove it" }

// scalar returns a setting's value, or else its default.
func (e *effects) scalar(path string) string {
	if value := e.root.Get(path); value != nil {
		return value.Text
	}
	return fmt.Sprint(e.keys.At(yamltree.ParsePath(path)).Default)
}

func (e *effects) isOff(section string) bool { return e.scalar(section+".enabled") == "false" }

func (e *effects) isSet(path string) bool {
	value := e.root.Get(path)
	return !value.IsEmpty() && holdsValue(value)
}

// holdsValue counts an empty string, which is a label's value like any other.
func holdsValue(n *yamltree.Node) bool {
	return n.Is(yamltree.String) || len(n.Elements()) > 0 ||
		slices.ContainsFunc(n.Fields(), func(e yamltree.Entry) bool { return holdsValue(e.Value) })
}

func (e *effects) mappings(section string) map[string]string {
	byName := map[string]string{}
	for _, entry := range e.root.Get(section + ".mappings.byName").Fields() {
		if !entry.Value.Is(yamltree.Null) {
			byName[entry.Key] = entry.Value.Text
		}
	}
	return byName
}
