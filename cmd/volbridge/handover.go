package main

import (
	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/syncer"
)

func newHandoverCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "handover",
		Short: "Make this control plane the owner of the data, in place of another under the same name",
		Long: `Make the control plane of --virtual-kubeconfig the owner of the virtual cluster's data on the host.
The other control plane's syncer stops, and tells its PVCs why. No data is deleted.
It is needed only for a control plane that has run beside the owner, such as a restored copy.`,
		Args: cobra.NoArgs,
	}
	cmd.RunE = addRepairFlags(cmd).run(syncer.Handover, repairWords{
		nothing: "This control plane already owns the data.",
		done:    "Handed over. This control plane's syncer starts once the other has stopped.",
	})
	return cmd
}
