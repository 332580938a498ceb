package main

import (
	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/syncer"
)

func newAdoptCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "adopt",
		Short: "Prepare a running vCluster's PVs for volbridge",
		Long: `Label the virtual cluster's PVs so that vCluster leaves them alone.

Run it just before vCluster's values change. The syncer takes over the host's objects when it starts.`,
		Args: cobra.NoArgs,
	}
	cmd.RunE = addRepairFlags(cmd).run(syncer.Adopt, repairWords{
		nothing: "Every PV is ready.",
		done:    "Ready. Now turn vCluster's storage syncers off, and start volbridge.",
	})
	return cmd
}
