package main

import (
	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/syncer"
)

func newUndeleteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "undelete (pvc/NAME | pv/NAME)",
		Short: "Bring a deleted PVC back, with its data",
		Long: `Create a deleted PVC again, with its labels and annotations, on the disk that policy.keepDeleted
kept for it. "volbridge status" lists those disks. It prints what it would do, and acts with --yes.

It needs no access to the host: the virtual cluster's kubeconfig is enough, with permission to list
events and to create PVCs in that namespace. If a name was deleted several times, pvc/NAME is the
last, and pv/NAME chooses another.`,
		Example: `  volbridge undelete pvc/data -n shop --yes
  volbridge undelete pvc/data -n shop --as data-old --host-namespace team-a --yes`,
	}
	var (
		options syncer.UndeleteOptions
		yes     bool
	)
	flags := addInspectFlags(cmd)
	addYesFlag(cmd, &yes)
	cmd.Flags().StringVar(&options.As, "as", "", "bring it back under this `name`, in the same namespace")
	cmd.Args = func(_ *cobra.Command, args []string) error {
		options.Objects = args
		return options.ValidateRequest()
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if options.InspectOptions, err = flags.options(cmd, args, false); err != nil {
			return err
		}
		repair, err := syncer.Undelete(cmd.Context(), options)
		if err != nil {
			return err
		}
		return carryOut(cmd, repair, repairWords{done: "Undeleted. The syncer binds the PVC to its disk."}, yes)
	}
	return cmd
}
