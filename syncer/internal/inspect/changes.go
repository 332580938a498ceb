package inspect

import (
	"reflect"
	"slices"

	"github.com/liggitt/tabwriter"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Changes prints a series of statuses: as a table that gains a row for each change, or as one document for each.
type Changes struct {
	Output
	last *Status
	// columns keeps later rows under the header.
	columns *tabwriter.Writer
}

// Print prints what is new in a status.
func (c *Changes) Print(status Status) error {
	last := c.last
	if c.last = &status; reflect.DeepEqual(last, c.last) {
		return nil
	}
	if c.isDocument() {
		return c.printDocument(status, last != nil)
	}

	p := c.newPrinter()
	before := map[view.Pair]entry{}
	var earlier []entry
	if last != nil {
		earlier = slices.Concat(last.Items, last.Orphans)
	}
	for _, e := range earlier {
		before[e.pair] = e
	}
	var changed []entry
	for _, e := range slices.Concat(status.Items, status.Orphans) {
		if before[e.pair] != e {
			changed = append(changed, e)
		}
		delete(before, e.pair)
	}
	for _, e := range earlier {
		if _, gone := before[e.pair]; gone {
			state := "Gone"
			if e.of.Rank == 0 {
				state = plan.Settled.String() // It had a row only while it was not.
			}
			changed = append(changed, entry{identity: e.identity, Verdict: verdict{State: state}, implied: e.implied})
		}
	}
	if c.Format == Name {
		p.names(Status{Items: changed}.objects())
		return p.Flush()
	}
	if last == nil && c.NoHeaders {
		p.notes(status.Notes)
	} else if last == nil {
		p.labelled("Note:", status.Notes...)
	}
	if last == nil {
		c.columns = printers.GetNewTabWriter(c.Writer)
	}
	if err := p.Flush(); err != nil {
		return err
	}
	return p.addRows(c.columns, p.entryRows(p.shown(changed), last == nil))
}

// Finish prints the explanations of a wait that was in vain.
func (c *Changes) Finish(status Status) error {
	if c.IsForPrograms() {
		return c.Print(status)
	}
	p := c.newPrinter()
	for _, e := range status.Explanations {
		p.line("")
		e.writeText(p)
	}
	return p.Flush()
}
