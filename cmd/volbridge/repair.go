package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/volbridge/volbridge/config/words"
	"github.com/volbridge/volbridge/syncer"
)

// repairFlags are the flags of the commands that print what they would do, and act with --yes.
type repairFlags struct {
	cluster        *clusterFlags
	yes            bool
	connectTimeout time.Duration
}

func addRepairFlags(cmd *cobra.Command) *repairFlags {
	f := &repairFlags{cluster: addClusterFlags(cmd)}
	addYesFlag(cmd, &f.yes)
	cmd.Flags().DurationVar(&f.connectTimeout, "connect-timeout", 10*time.Second, "how long to wait for the clusters to answer")
	return f
}

func addYesFlag(cmd *cobra.Command, yes *bool) {
	cmd.Flags().BoolVarP(yes, "yes", "y", false, "do it, instead of printing what would be done")
}

func (f *repairFlags) options(cmd *cobra.Command) (syncer.Options, error) {
	loaded, err := f.cluster.load(cmd)
	if err != nil {
		return syncer.Options{}, err
	}
	options, err := loaded.given()
	if options.AnswerTimeout = f.connectTimeout; err == nil && f.connectTimeout < 0 {
		err = usageErrorf("--connect-timeout must not be negative")
	}
	if err != nil {
		return options, err
	}
	newLogger(cmd.ErrOrStderr(), slog.LevelError)
	printNotes(cmd, loaded.Notes)
	options.Host = sync.OnceValues(options.Host) // The file may be a pipe.
	return loaded.find(cmd, options, false)
}

// repairWords is what a command says around its table.
type repairWords struct {
	nothing, done string
	// hint follows a table that was only printed.
	hint string
}

// run returns the RunE of a command that needs both clusters.
func (f *repairFlags) run(prepare func(context.Context, syncer.Options) (*syncer.Repair, error), say repairWords) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		options, err := f.options(cmd)
		if err != nil {
			return err
		}
		repair, err := prepare(cmd.Context(), options)
		if err != nil {
			return err
		}
		return carryOut(cmd, repair, say, f.yes)
	}
}

// carryOut prints a repair and, with --yes, applies it. One item that fails does not stop the others.
func carryOut(cmd *cobra.Command, repair *syncer.Repair, say repairWords, yes bool) error {
	out := cmd.OutOrStdout()
	printNotes(cmd, repair.Notes)
	if len(repair.Items) == 0 {
		fmt.Fprintln(out, say.nothing)
		return nil
	}
	if err := printRepair(out, repair.Items); err != nil {
		return err
	}
	if !yes {
		fmt.Fprintln(out, "\nNothing was changed.", cmp.Or(say.hint, "Run it again with --yes to do this."))
		return nil
	}
	failed := 0
	for _, item := range repair.Items {
		if cmd.Context().Err() != nil {
			return fmt.Errorf("interrupted at %s %s; it is safe to run this again", item.Kind, item.Name)
		}
		if err := item.Apply(cmd.Context()); err != nil {
			failed++
			fmt.Fprintf(cmd.ErrOrStderr(), "%s %s: %v\n", item.Kind, item.Name, err)
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d could not be done; it is safe to run this again", failed, len(repair.Items))
	}
	fmt.Fprintln(out, "\n"+say.done)
	return nil
}

func printRepair(w io.Writer, items []syncer.RepairItem) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "KIND\tNAME\tHOST NAME\tSIZE\tAGE\tEFFECT")
	for _, item := range items {
		age, effect := "-", item.Effect
		if !item.Created.IsZero() {
			age = duration.HumanDuration(time.Since(item.Created))
		}
		if item.Blocked {
			effect = "BLOCKED: " + effect
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", item.Kind, words.Printable(item.Name), cmp.Or(item.HostName, "-"), cmp.Or(item.Size, "-"), age, words.Printable(effect))
	}
	return table.Flush()
}

func addSelectionFlags(cmd *cobra.Command) func(args []string) (syncer.Selection, error) {
	namespace := cmd.Flags().StringP("namespace", "n", "", "only the PVCs of this `namespace` in the virtual cluster")
	return func(args []string) (syncer.Selection, error) {
		selection := syncer.Selection{Namespace: *namespace, Objects: args}
		if err := selection.Validate(); err != nil {
			return selection, usageError{err}
		}
		return selection, nil
	}
}
