// Package fleet knows tenants from the host alone: what each syncer says of itself, and what each tenant has there.
package fleet

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/election"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

const (
	reportVersion = 1
	// maxSettings keeps a Lease far from the limit on annotations, past which it could not be renewed.
	maxSettings = 64 << 10
)

// Report is what a syncer says of itself on its Lease. It stays there when the syncer stops.
type Report struct {
	Format  int    `json:"v"`
	Version string `json:"version,omitempty"`
	// Settings are the effective ones, unless they are too large.
	Settings json.RawMessage `json:"settings,omitempty"`
	// Rights are the syncer's on the host.
	Rights map[view.Kind]Right `json:"rights,omitempty"`
	// Secret is "NAME" or "NAME/KEY" of the Secret with the tenant's kubeconfig, and Server the host and port that the syncer uses.
	Secret string `json:"secret,omitempty"`
	Server string `json:"server,omitempty"`
	// Pod is the syncer's host name.
	Pod     string `json:"pod,omitempty"`
	Stuck   int    `json:"stuck"`
	Orphans int    `json:"orphans"`
}

// Right is the most that may be done with a kind.
type Right string

// The rights. Each includes those before it.
const (
	Read   Right = "read"
	Patch  Right = "patch"
	Manage Right = "manage"
)

// NewReport returns the part of a report that an Env tells.
func NewReport(env *view.Env) Report {
	r := Report{Format: reportVersion, Rights: map[view.Kind]Right{}}
	if settings, _ := json.Marshal(env.Settings); len(settings) <= maxSettings { // It is plain data.
		r.Settings = settings
	}
	for of, access := range env.Access {
		switch {
		case access.Make:
			r.Rights[of] = Manage
		case access.Patch:
			r.Rights[of] = Patch
		case access.Read:
			r.Rights[of] = Read
		}
	}
	return r
}

func (r Report) String() string {
	text, _ := json.Marshal(r) // It is plain data.
	return string(text)
}

// ReportOn returns the report on a Lease, or nil if it has none that we understand.
func ReportOn(lease *coordinationv1.Lease) *Report {
	var r Report
	if lease == nil || json.Unmarshal([]byte(lease.Annotations[election.ReportAnnotation]), &r) != nil || r.Format != reportVersion {
		return nil
	}
	return &r
}

// SyncersSettings returns the settings in a report, which may be nil. Those of a later release are left out.
func (r *Report) SyncersSettings() (settings config.Settings, found bool) {
	settings = config.Default()
	return settings, r != nil && json.Unmarshal(r.Settings, &settings) == nil
}

// Differences returns the paths of the settings in which a and b differ.
func Differences(a, b config.Settings) []string {
	first, second := flatten(a), flatten(b)
	var paths []string
	for _, values := range []map[string]string{first, second} {
		for path := range values {
			if first[path] != second[path] {
				paths = append(paths, strings.TrimPrefix(path, "."))
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// flatten leaves out what is empty, however that is spelt.
func flatten(settings config.Settings) map[string]string {
	text, _ := json.Marshal(settings) // It is plain data.
	values := map[string]string{}
	var add func(path string, value json.RawMessage)
	add = func(path string, value json.RawMessage) {
		var fields map[string]json.RawMessage
		if json.Unmarshal(value, &fields) != nil && !slices.Contains([]string{`""`, "[]"}, string(value)) {
			values[path] = string(value)
		}
		for name, inner := range fields {
			add(fmt.Sprint(path, ".", name), inner)
		}
	}
	add("", text)
	return values
}
