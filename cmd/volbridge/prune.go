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

It deletes only what is named, or everything listed with --all or --selector, and only with --yes.
A snapshot that a backup tool retained, and a disk that is kept for an undelete, are listed only if
they are named or --retained is given. If it may not list the host's pods, it destroys a disk only by name.
--tenant-gone is refused while a syncer holds the Lease, or the kubeconfig Secret exists.

Without --host-namespace it needs only the virtual cluster's kubeconfig, and ends the kept disks that
are named, as their namespace's user may.`,
	}
	flags, selected := addRepairFlags(cmd), addSelectionFlags(cmd)
	takeKubectlsFlags(cmd.Flags())
	all := cmd.Flags().Bool("all", false, "delete every orphan that is listed")
	retained := cmd.Flags().Bool("retained", false, "also list retained snapshots, which backups may need, and disks that are kept for an undelete")
	tenantGone := cmd.Flags().Bool("tenant-gone", false, "the control plane that owned the data is gone for good: count all that it had on the host as orphaned")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		selection, err := selected(args)
		chosen := *all || len(args) > 0 || selection.Selector != nil
		switch {
		case err != nil:
			return err
		case *all && len(args) > 0:
			return usageErrorf("give names or --all, not both")
		case flags.yes && !chosen:
			return usageErrorf("name the orphans to delete, or give --all or --selector")
		}
		if _, err := applyVariables(cmd.Flags()); err != nil {
			return err
		}
		if flags.cluster.options.HostNamespace == "" && len(args) > 0 && !*tenantGone {
			return pruneKept(cmd, flags, selection)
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
		return flags.carryOut(cmd, repair, words)
	}
	return cmd
}

func pruneKept(cmd *cobra.Command, flags *repairFlags, selection syncer.Selection) (err error) {
	options := syncer.UndeleteOptions{Timeout: bindingTimeout}
	inTenant := &inspectFlags{cluster: flags.cluster, outputFlags: flags.outputFlags, namespace: selection.Namespace, connectTimeout: flags.connectTimeout}
	if options.InspectOptions, err = inTenant.options(cmd, selection.Objects, false); err != nil {
		return err
	}
	if options.ValidateRequest() != nil {
		return usageErrorf("--host-namespace is required for anything but the kept disk of a deleted PVC")
	}
	repair, err := syncer.PruneKept(cmd.Context(), options)
	if err != nil {
		return err
	}
	return flags.carryOut(cmd, repair, repairWords{done: "Pruned."})
}
