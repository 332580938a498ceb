package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/syncer"
)

func newRecoverCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "recover [pvc/NAME | pv/NAME | sc/NAME | vs/NAME]...",
		Short: "Recreate a virtual cluster's PVCs, PVs and StorageClasses from what the host still has",
		Long: `Recreate the namespaces, StorageClasses, PVs and PVCs that only the host cluster still has,
with their labels and annotations. The syncer binds them to the same disks.

It works while the syncer runs, and can be repeated. A pod's ephemeral PVC is recovered only by name.`,
	}
	flags, selected := addRepairFlags(cmd), addSelectionFlags(cmd)
	cmd.Args = func(_ *cobra.Command, args []string) error {
		_, err := selected(args)
		return err
	}
	recoverSelected := func(ctx context.Context, options syncer.Options) (*syncer.Repair, error) {
		selection, err := selected(cmd.Flags().Args())
		if err != nil {
			return nil, err
		}
		return syncer.Recover(ctx, options, selection)
	}
	cmd.RunE = flags.run(recoverSelected, repairWords{
		nothing: "There is nothing to recover.",
		done:    "Recovered. The syncer binds each PVC to its disk.",
	})
	return cmd
}
