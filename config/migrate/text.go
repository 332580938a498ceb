package migrate

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/words"
)

// WriteText prints the report for a person.
func (r Report) WriteText(w io.Writer) error {
	// For settings, the notes have said it all.
	if len(r.Upgrades) == 0 {
		return nil
	}
	var b strings.Builder
	row := func(label, text string) { fmt.Fprintf(&b, "  %-14s %s\n", label, words.Printable(text)) }
	rows := func(label string, texts []string) {
		for _, text := range texts {
			row(label, text)
			label = ""
		}
	}
	for _, u := range r.Upgrades {
		from := u.From
		if u.IsFromAssumed {
			from += " (assumed from the keys; say otherwise with --from)"
		}
		fmt.Fprintf(&b, "\n%s\n", words.Printable(fmt.Sprintf("%s: from vcluster %s to %s", u.File, from, u.To)))
		after := u.After.facts()
		for i, fact := range u.Before.facts() {
			if fact.text != after[i].text {
				fact.text += " -> " + after[i].text
			}
			row(fact.label, fact.text)
		}
		rows("Go through", u.stops())
		rows("Take care", u.Cautions)
	}
	rows("Dropped", paths(r.Dropped))
	rows("Still refused", paths(r.Unresolved))
	for _, hazard := range r.Hazards {
		fmt.Fprintf(&b, "\nwarning: %s\n", hazard)
	}
	_, err := io.WriteString(w, b.String())
	return err
}

type fact struct{ label, text string }

func (p ControlPlane) facts() []fact {
	datastore, claim, replicas := p.Datastore, "none", p.Replicas+" replicas"
	if p.DatastoreAddress != "" {
		datastore += " at " + p.DatastoreAddress
	}
	if c := p.Claim; c != nil {
		claim = fmt.Sprintf("%s, %s, class %s", c.Name, c.Size, cmp.Or(c.Class, "(default)"))
	}
	if p.Replicas == "1" {
		replicas = "1 replica"
	}
	return []fact{
		{"Datastore", datastore}, {"Data claim", claim}, {"Workload", p.Workload + ", " + replicas},
		{"Kubernetes", p.Distro + " " + p.Kubernetes}, {"Image", p.Image},
		{"Storage sync", cmp.Or(strings.Join(p.StorageSync, ", "), syncOff)}, {"Snapshot sync", p.SnapshotSync},
	}
}

// stops returns a line of all versions, and then one for each that has a reason.
func (u Upgrade) stops() []string {
	var versions, reasons []string
	for _, stop := range u.Through {
		versions = append(versions, stop.Version)
		if stop.Reason != "" {
			reasons = append(reasons, "at "+stop.Version+", "+stop.Reason)
		}
	}
	if len(versions) == 0 {
		return nil
	}
	return append([]string{strings.Join(versions, ", ") + " (vCluster supports one minor release at a time)"}, reasons...)
}

func paths(keys []Key) []string {
	texts := make([]string, len(keys))
	for i, key := range keys {
		texts[i] = fmt.Sprintf("%s (%s:%d)", key.Path, key.File, key.Line)
	}
	return slices.Compact(texts)
}
