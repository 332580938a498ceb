package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"text/tabwriter"
)

// figure is one result. It meets its target if it is no larger.
type figure struct {
	Name   string  `json:"name"`
	Value  float64 `json:"value"`
	Target float64 `json:"target"`
	Detail string  `json:"detail"`
}

// medians returns the middle figure of each name, in the order in which the names first come.
func medians(all []figure) (middle []figure) {
	for _, f := range all {
		if len(named(middle, f.Name)) == 0 {
			rounds := named(all, f.Name)
			slices.SortFunc(rounds, func(a, b figure) int { return cmp.Compare(a.Value, b.Value) })
			middle = append(middle, rounds[len(rounds)/2])
		}
	}
	return middle
}

func named(figures []figure, name string) []figure {
	return slices.DeleteFunc(slices.Clone(figures), func(f figure) bool { return f.Name != name })
}

func printFigures(figures, baseline []figure) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "FIGURE\tVALUE\tBASELINE\tAT MOST\tMET\tDETAIL")
	for _, f := range figures {
		theirs := "-"
		for _, other := range named(baseline, f.Name) {
			theirs = fmt.Sprintf("%.2f", other.Value)
		}
		fmt.Fprintf(table, "%s\t%.2f\t%s\t%g\t%t\t%s\n", f.Name, f.Value, theirs, f.Target, f.Value <= f.Target, f.Detail)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(struct {
		Figures  []figure `json:"figures"`
		Baseline []figure `json:"baseline,omitempty"`
	}{figures, baseline})
}
