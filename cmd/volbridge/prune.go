package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/syncer"
)

func newPruneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prune [pvc/NAME | pv/NAME | sc/NAME | vs/NAME]...",
		Short: "List or delete host objects that the virtual cluster no longer has (orphans)",
		Long: `List the host objects that the virtual cluster no longer has (orphans), and what deleting each
would do to its disk.

It deletes only what is named, or everything listed with --all, and only with --yes.
A snapshot that a backup tool retained, and a disk that is kept for an undelete, are listed only if
they are named or --retained is given.`,
	}
	flags, selected := addRepairFlags(cmd), addSelectionFlags(cmd)
	all := cmd.Flags().Bool("all", false, "delete every orphan that is listed")
	retained := cmd.Flags().Bool("retained", false, "also list retained snapshots, which backups may need, and disks that are kept for an undelete")
	tenantGone := cmd.Flags().Bool("tenant-gone", false, "the control plane that owned the data is gone for good: count all that it had on the host as orphaned")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		chosen := *all || len(args) > 0
		switch {
		case *all && len(args) > 0:
			return usageErrorf("give names or --all, not both")
		case flags.yes && !chosen:
			return usageErrorf("name the orphans to delete, or give --all")
		}
		selection, err := selected(args)
		if err != nil {
			return err
		}
		options, err := flags.options(cmd)
		if err != nil {
			return err
		}
		selection.Retained = *retained
		repair, err := syncer.Prune(cmd.Context(), options, selection, *tenantGone)
		if err != nil {
			return err
		}
		if len(repair.Items) < len(args) {
			return errors.New("not all of those are orphans, so nothing was deleted; run it with no name to list the orphans")
		}
		words := repairWords{nothing: "There are no orphans.", done: "Pruned."}
		if !chosen {
			words.hint = "To delete orphans, name them or give --all, and add --yes."
		}
		return carryOut(cmd, repair, words, flags.yes)
	}
	return cmd
}
