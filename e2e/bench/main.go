// Command bench measures what the syncer costs, beside the same claims made straight on the host.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func main() {
	binary := flag.String("volbridge", "bin/volbridge", "path of the volbridge binary")
	baseline := flag.String("baseline", "", "path of another volbridge binary, which is measured in turn with the first")
	rounds := flag.Int("rounds", 1, "how often to measure, each time in a new lab; each figure is the median")
	var m mode
	flag.BoolVar(&m.claims, "claims", false, "measure only what a claim costs")
	flag.BoolVar(&m.growth, "growth", false, "measure growth to 10,000 claims, instead of the cost of 1,000")
	flag.BoolVar(&m.fleet, "fleet", false, "measure a host with many tenants, instead of the cost of one")
	flag.BoolVar(&m.controller, "controller", false, "measure what the host controller costs and saves")
	flag.BoolVar(&m.move, "move", false, "measure a move of 200 claims to another tenant")
	flag.Parse()

	var ours, theirs []figure
	var err error
	for round := 0; round < *rounds && err == nil; round++ {
		if ours, err = m.measure(*binary, ours); err == nil && *baseline != "" {
			// A release that has no host controller is measured without one.
			theirs, err = mode{claims: true}.measure(*baseline, theirs)
		}
	}
	if err = errors.Join(err, printFigures(medians(ours), medians(theirs))); err != nil {
		fmt.Fprintln(os.Stderr, "The benchmark failed:", err)
		os.Exit(1)
	}
}

// mode says what is measured.
type mode struct{ claims, growth, fleet, controller, move bool }

func (m mode) steps(b *bench) []func(context.Context) error {
	switch {
	case m.claims && m.controller:
		return []func(context.Context) error{b.startAsSidecar, b.claimCostsUnderController}
	case m.claims:
		return []func(context.Context) error{b.startAsSidecar, b.singles, b.bursts}
	case m.growth:
		return []func(context.Context) error{b.start, b.staticPairs, b.growth, b.restart, b.commands, b.besideFailures}
	case m.move:
		return []func(context.Context) error{b.startWithDefaults, b.moves}
	case m.fleet && m.controller:
		return []func(context.Context) error{b.startWithDefaults, b.controllersMemory}
	case m.fleet:
		return []func(context.Context) error{b.start, b.manySyncers, b.manyTenants}
	case m.controller:
		return []func(context.Context) error{b.startWithDefaults, b.singlesUnderController, b.burstsUnderController, b.middlingTenant}
	}
	return []func(context.Context) error{
		b.startAsSidecar, b.singles, b.bursts, b.idle, b.smallTenant, b.turnVolumeSyncOn, b.neighbours, b.hostRestart, b.explainAmongMany,
	}
}

// measure adds the figures of one round to those of the earlier ones.
func (m mode) measure(binary string, figures []figure) ([]figure, error) {
	err := lab.RunForMeasuring(binary, func(ctx context.Context, syncer *lab.Syncer) error {
		b := &bench{syncer: syncer, settings: manifest.VolumeSyncSettings, figures: figures}
		for _, step := range m.steps(b) {
			if err := step(ctx); err != nil {
				return fmt.Errorf("%w\n\nThe syncer's log ends:\n%s", err, lab.LastLines(syncer.Log(), 20))
			}
			figures = b.figures
		}
		return nil
	})
	return figures, err
}
