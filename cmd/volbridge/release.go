package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/syncer"
)

func newReleaseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "release",
		Short: "Remove volbridge's finalizers from the virtual cluster, after an uninstall",
		Long: `Remove volbridge's finalizers from the virtual cluster, so that nothing hangs in Terminating.
No data is deleted.

Stop the syncer first: it would put them back.

To go back to vCluster's own syncers, turn those on, and run this with --to vcluster.`,
		Args: cobra.NoArgs,
	}
	flags := addRepairFlags(cmd)
	to := cmd.Flags().String("to", "", "with `vcluster`, also hand every object to vCluster's own syncers, and keep them from deleting orphans")
	release := func(ctx context.Context, options syncer.Options) (*syncer.Repair, error) {
		return syncer.Release(ctx, options, *to != "")
	}
	runRelease := flags.run(release, repairWords{nothing: "There is nothing to release.", done: "Released."})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch _, err := applyVariables(cmd.Flags()); {
		case err != nil:
			return err
		case *to != "" && *to != "vcluster":
			return usageErrorf("--to %q: the only choice is vcluster", *to)
		}
		return runRelease(cmd, args)
	}
	return cmd
}
