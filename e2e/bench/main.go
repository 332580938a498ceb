// Command bench measures what the syncer costs, beside the same claims made straight on the host.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// figure is one result. It meets its target if it is no larger.
type figure struct {
	Name   string  `json:"name"`
	Value  float64 `json:"value"`
	Target float64 `json:"target"`
	Detail string  `json:"detail"`
}

func main() {
	binary := flag.String("volbridge", "bin/volbridge", "path of the volbridge binary")
	growth := flag.Bool("growth", false, "measure growth to 10,000 claims, instead of the cost of 1,000")
	fleet := flag.Bool("fleet", false, "measure a host with many tenants, instead of the cost of one")
	controller := flag.Bool("controller", false, "measure what the host controller costs and saves")
	move := flag.Bool("move", false, "measure a move of 200 claims to another tenant")
	flag.Parse()

	var figures []figure
	err := lab.RunForMeasuring(*binary, func(ctx context.Context, syncer *lab.Syncer) error {
		b := &bench{syncer: syncer, settings: manifest.VolumeSyncSettings}
		steps := []func(context.Context) error{b.start, b.singles, b.bursts, b.idle, b.smallTenant, b.neighbours, b.hostRestart, b.explainAmongMany}
		switch {
		case *growth:
			steps = []func(context.Context) error{b.start, b.staticPairs, b.growth, b.restart, b.commands, b.besideFailures}
		case *move:
			steps = []func(context.Context) error{b.startWithDefaults, b.moves}
		case *fleet && *controller:
			steps = []func(context.Context) error{b.startWithDefaults, b.controllersMemory}
		case *fleet:
			steps = []func(context.Context) error{b.start, b.manySyncers, b.manyTenants}
		case *controller:
			steps = []func(context.Context) error{b.startWithDefaults, b.singlesUnderController, b.burstsUnderController, b.middlingTenant}
		}
		for _, step := range steps {
			if err := step(ctx); err != nil {
				return fmt.Errorf("%w\n\nThe syncer's log ends:\n%s", err, lab.LastLines(syncer.Log(), 20))
			}
			figures = b.figures
		}
		return nil
	})
	if printErr := printFigures(figures); err == nil {
		err = printErr
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "The benchmark failed:", err)
		os.Exit(1)
	}
}

func printFigures(figures []figure) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "FIGURE\tVALUE\tAT MOST\tMET\tDETAIL")
	for _, f := range figures {
		fmt.Fprintf(table, "%s\t%.2f\t%g\t%t\t%s\n", f.Name, f.Value, f.Target, f.Value <= f.Target, f.Detail)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(map[string][]figure{"figures": figures})
}
