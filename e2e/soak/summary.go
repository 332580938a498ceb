package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/volbridge/volbridge/e2e/internal/lab/chaos"
)

// summary is of a soak that passed: the first check that fails ends the run.
type summary struct {
	elapsed time.Duration
	// settling holds, by fault, how long each round took to settle.
	settling map[string][]time.Duration
}

func (s summary) print(out io.Writer, workload *chaos.Workload) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nFAULT\tROUNDS\tMEDIAN TO SETTLE\tSLOWEST")
	rounds := 0
	for _, fault := range slices.Sorted(maps.Keys(s.settling)) {
		times := slices.Sorted(slices.Values(s.settling[fault]))
		rounds += len(times)
		fmt.Fprintf(table, "%s\t%d\t%.1f s\t%.1f s\n", fault, len(times), times[len(times)/2].Seconds(), slices.Max(times).Seconds())
	}
	actions := 0
	var byName []string
	for _, name := range slices.Sorted(maps.Keys(workload.Done)) {
		actions += workload.Done[name]
		byName = append(byName, fmt.Sprintf("%s %d", name, workload.Done[name]))
	}
	fmt.Fprintf(table, "\n%d rounds in %s, with %d tenant actions: %s.\n", rounds, s.elapsed.Round(time.Second), actions, strings.Join(byName, ", "))
	fmt.Fprintf(table, "%d checks of a file on a disk. No file was lost or changed, and no host volume was left over.\n", workload.FilesChecked)
	return table.Flush()
}
