// Command generate adds charts of vCluster to the tables in the directory above. CONTRIBUTING.md says how to run it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/volbridge/volbridge/config/internal/helmchart"
	"github.com/volbridge/volbridge/config/internal/vcluster"
)

func main() {
	dir := flag.String("tables", "config/internal/vcluster", "the `directory` of the tables")
	helm := flag.String("helm", "helm", "the `program` that tells which defaults a chart cannot do without")
	flag.Parse()
	if flag.NArg() == 0 {
		fmt.Fprintln(os.Stderr, "usage: generate [-tables DIR] [-helm PROGRAM] CHART...")
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	for _, path := range flag.Args() {
		if err = addChart(*dir, path, helmTemplate(ctx, *helm, path)); err != nil {
			break
		}
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

// addChart writes what one chart says into the tables in dir.
func addChart(dir, path string, render renderer) error {
	chart, err := helmchart.Load(path, vcluster.Version{})
	if err != nil {
		return err
	}
	if chart.Version.IsZero() {
		return fmt.Errorf("%s names no release: take the chart from helm pull, or set the version in its Chart.yaml", path)
	}
	releases, err := readReleases(dir)
	if err != nil {
		return err
	}
	release, newest := chart.Version.Minor(), releases.newest()
	if release > newest+1 {
		return fmt.Errorf("%s is %s, and the tables end at %s: add the releases in order", path, release, newest)
	}
	keys, keysErr := readTable(filepath.Join(dir, "keys.tsv"), 1, newest)
	defaults, defaultsErr := readTable(filepath.Join(dir, "defaults.tsv"), 2, newest)
	if err := errors.Join(keysErr, defaultsErr); err != nil {
		return err
	}
	if err := setDefaults(defaults, release, chart, render); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	// The charts before 0.20 have no schema, and their keys were taken from the templates.
	if chart.Keys != nil {
		addKeys(keys, release, "", chart.Keys, chart.Defaults)
		releases.add(chart)
	}
	newest = releases.newest()
	return errors.Join(keys.write(newest), defaults.write(newest), releases.write(dir))
}
