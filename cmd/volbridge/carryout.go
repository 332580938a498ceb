package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/config/words"
	"github.com/volbridge/volbridge/syncer"
)

// writeFlags are the flags of every command that prints what it would do, and acts with --yes.
type writeFlags struct {
	*outputFlags
	yes bool
}

func addWriteFlags(cmd *cobra.Command) *writeFlags {
	f := &writeFlags{outputFlags: addTableFlags(cmd)}
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do it, instead of printing what would be done")
	return f
}

// repairWords is what a command says around its table.
type repairWords struct {
	nothing, done string
	// hint follows a table that was only printed.
	hint string
}

// carryOut prints a repair and, with --yes, applies it. One item that fails does not stop the others.
func (f *writeFlags) carryOut(cmd *cobra.Command, repair *syncer.Repair, say repairWords) error {
	return f.carryOutBy(cmd, repair, say, func(ctx context.Context, _ io.Writer) []error { return applyEach(ctx, repair.Items) })
}

// carryOutBy shows a person the plan before anything is done, and a program the outcome afterwards.
func (f *writeFlags) carryOutBy(cmd *cobra.Command, repair *syncer.Repair, say repairWords, apply func(context.Context, io.Writer) []error) error {
	out, err := f.output(cmd)
	if err != nil {
		return err
	}
	printNotes(cmd, repair.Notes)
	prose, showsPlan := out.Writer, len(repair.Items) > 0
	if out.IsForPrograms() {
		prose, showsPlan = out.Aside, !f.yes || len(repair.Items) == 0
	}
	if showsPlan {
		if err := repair.Print(out, nil); err != nil {
			return err
		}
	}
	switch {
	case len(repair.Items) == 0:
		fmt.Fprintln(prose, say.nothing)
		return nil
	case !f.yes:
		fmt.Fprintln(prose, "\nNothing was changed.", cmp.Or(say.hint, "Run it again with --yes to do this."))
		return nil
	}
	fmt.Fprintln(prose)
	outcomes := apply(cmd.Context(), prose)
	if out.IsForPrograms() {
		err = repair.Print(out, outcomes)
	}
	if err = cmp.Or(reportFailures(out.Aside, repair.Items, outcomes), err); err == nil {
		fmt.Fprintln(prose, say.done)
	}
	return err
}

func applyEach(ctx context.Context, items []syncer.RepairItem) []error {
	outcomes := make([]error, len(items))
	for i, item := range items {
		if outcomes[i] = errInterrupted; ctx.Err() == nil {
			outcomes[i] = item.Apply(ctx)
		}
	}
	var finishing sync.WaitGroup
	for i, item := range items {
		if outcomes[i] == nil {
			finishing.Go(func() { outcomes[i] = item.Finish(ctx) })
		}
	}
	finishing.Wait()
	return outcomes
}

func reportFailures(w io.Writer, items []syncer.RepairItem, outcomes []error) error {
	failed := 0
	for i, err := range outcomes {
		if errors.Is(err, errInterrupted) {
			return fmt.Errorf("interrupted at %s; it is safe to run this again", words.Printable(items[i].String()))
		} else if err != nil {
			failed++
			fmt.Fprintln(w, words.Printable(fmt.Sprintf("%s: %v", items[i], err)))
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d could not be done; it is safe to run this again", failed, len(items))
	}
	return nil
}
