package main

import (
	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/syncer"
)

func newExplainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [pvc/NAME | pv/NAME | sc/NAME | vs/NAME]...",
		Short: "Say why a claim, snapshot, volume or class waits, and what mends it",
		Long: `Print the chain from the tenant's object to its disk, where it is stuck, the cause and the remedy.
With no name, explain everything that waits. It writes nothing, and needs no running syncer.

Give it the syncer's --name, --host-namespace and --config. With only the tenant's kubeconfig,
it shows what the syncer has told the tenant.`,
		Example: `  volbridge explain pvc/data -n shop
  volbridge explain --name dev --host-namespace team-a --context dev --host-context prod`,
	}
	flags := addInspectFlags(cmd, "text", "json", "yaml")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := flags.options(cmd, args, false)
		if err != nil {
			return err
		}
		return syncer.Explain(cmd.Context(), options)
	}
	return cmd
}
