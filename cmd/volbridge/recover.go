package main

import (
	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/syncer"
)

func newRecoverCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "recover [pvc/NAME | pv/NAME | sc/NAME | vs/NAME]...",
		Short: "Make the tenant's claims, volumes and classes again from their orphans on the host",
		Long: `Make the tenant's namespaces, classes, volumes and claims again from their orphans on the host,
with their labels and annotations. The syncer binds them to the same disks.

It works while the syncer runs, and can be repeated. A pod's ephemeral claim is recovered only by name.`,
	}
	flags, selected := addRepairFlags(cmd), addSelectionFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := flags.options(cmd, true)
		if err != nil {
			return err
		}
		selection, err := selected(args)
		if err != nil {
			return err
		}
		repair, err := syncer.Recover(cmd.Context(), options, selection)
		if err != nil {
			return err
		}
		return flags.carryOut(cmd, repair, repairWords{
			nothing: "There is nothing to recover.",
			done:    "Recovered. The syncer binds each claim to its disk.",
		})
	}
	return cmd
}
