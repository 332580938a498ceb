package main

import (
	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/syncer"
)

func newExplainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [pvc/NAME | pv/NAME | sc/NAME | vs/NAME]...",
		Short: "Say why a PVC, PV, StorageClass or snapshot is waiting, and how to fix it",
		Long: `Show each step from an object to its disk, where it is stuck, why, and how to fix it.
With no name, explain everything that waits. It writes nothing, and needs no running syncer.

With the host cluster as the current context, give --host-namespace. With the virtual cluster as
the current context, it shows what the syncer last reported there.

It exits with 0 whatever it finds, and with 1 if a named object does not exist.`,
		Example: `  volbridge explain pvc/data -n shop
  volbridge explain --host-namespace team-a`,
	}
	flags := addReportFlags(cmd, addOutputFlags(cmd))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := flags.options(cmd, args, false)
		if err != nil {
			return err
		}
		return syncer.Explain(cmd.Context(), options)
	}
	return cmd
}
