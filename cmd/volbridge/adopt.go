package main

import (
	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/syncer"
)

func newAdoptCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "adopt",
		Short: "Make a running vCluster's volumes ready for volbridge",
		Long: `Label the tenant's volumes so that vCluster's stand-in controller leaves them alone.

Run it just before vCluster's values change. The syncer takes over the host's objects when it starts.`,
		Args: cobra.NoArgs,
	}
	cmd.RunE = addRepairFlags(cmd).run(syncer.Adopt, repairWords{
		nothing: "Every volume is ready.",
		done:    "Ready. Now turn vCluster's storage syncers off, and start volbridge.",
	})
	return cmd
}
