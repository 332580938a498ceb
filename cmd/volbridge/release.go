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

Stop the syncer first: it would put them back.`,
		Args: cobra.NoArgs,
	}
	flags := addRepairFlags(cmd)
	to := cmd.Flags().String("to", "", "with `vcluster`, also hand every object to vCluster's own syncers, and keep them from deleting orphans")
	checkTo := func(*cobra.Command, []string) error {
		if *to != "" && *to != "vcluster" {
			return usageErrorf("--to %q: the only choice is vcluster", *to)
		}
		return nil
	}
	cmd.PreRunE = checkTo
	release := func(ctx context.Context, options syncer.Options) (*syncer.Repair, error) {
		// A variable may have set it since.
		if err := checkTo(cmd, nil); err != nil {
			return nil, err
		}
		return syncer.Release(ctx, options, *to != "")
	}
	cmd.RunE = flags.run(release, repairWords{nothing: "There is nothing to release.", done: "Released."})
	return cmd
}
