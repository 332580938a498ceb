package main

import (
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/syncer"
)

func newStatusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [pvc/NAME | pv/NAME | sc/NAME | vs/NAME]...",
		Short: "List PVCs, PVs, StorageClasses and snapshots beside their host objects",
		Long: `Show each PVC, snapshot, PV and StorageClass with its host object and its state, then the data that
only the host still has, and the totals. It writes nothing, and needs no running syncer.

--wait returns when all is settled. Waiting for a pod counts as settled, and so does an orphan.
On a timeout it prints the explanations and exits with 1.`,
		Example: `  volbridge status --host-namespace team-a
  volbridge status -n shop -o wide
  volbridge status pvc -l app=db -o jsonpath='{.items[*].volume}'
  volbridge status --watch
  kubectl apply -f shop.yaml && volbridge status -n shop --wait --timeout 2m`,
	}
	flags := addReportFlags(cmd, addTableFlags(cmd, "wide"))
	var options syncer.StatusOptions
	cmd.Flags().BoolVarP(&options.Watch, "watch", "w", false, "after the table, print a row for each change")
	cmd.Flags().BoolVar(&options.Wait, "wait", false, "return when all is settled")
	cmd.Flags().DurationVar(&options.Timeout, "timeout", 2*time.Minute, "how long --wait waits; 0 looks once")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		switch {
		case cmd.Flags().Changed("timeout") && !options.Wait && os.Getenv("VOLBRIDGE_WAIT") == "":
			return usageErrorf("--timeout needs --wait")
		case options.Timeout < 0:
			return usageErrorf("--timeout must not be negative")
		}
		if options.InspectOptions, err = flags.options(cmd, args, false); err != nil {
			return err
		}
		return syncer.Status(cmd.Context(), options)
	}
	return cmd
}
