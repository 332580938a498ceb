package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/syncer"
)

// bindingTimeout is how long a command waits for the syncer to bind or delete a PVC.
const bindingTimeout = 2 * time.Minute

func newUndeleteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "undelete (pvc/NAME | pv/NAME)... | --all",
		Short: "Bring deleted PVCs back, with their data",
		Long: `Create deleted PVCs again, with their labels and annotations, on the disks that were kept for them.
"volbridge status" lists those disks. A PVC that is still Terminating can be undeleted too.
It prints what it would do, acts with --yes, and returns once each PVC is Bound on its disk.

It needs no access to the host: the virtual cluster's kubeconfig is enough, with permission to list
ConfigMaps, and to list and create PVCs, in that namespace. If several disks have had a name, it
lists them, and pv/NAME chooses one. --replace also needs permission to patch and delete PVCs,
and --restart-pods to list and delete pods.`,
		Example: `  volbridge undelete pvc/data -n shop --yes
  volbridge undelete pvc/data-db-0 -n shop --replace --restart-pods --yes
  volbridge undelete --all -n shop --host-namespace team-a --yes`,
	}
	var options syncer.UndeleteOptions
	writeFlags := addWriteFlags(cmd)
	inspectFlags, flags := addInspectFlags(cmd, writeFlags.outputFlags), cmd.Flags()
	flags.BoolVar(&options.All, "all", false, "every deleted PVC of the namespace, which is created if need be")
	flags.StringVar(&options.As, "as", "", "bring it back under this `name`, in the same namespace")
	flags.BoolVar(&options.Replace, "replace", false, "delete a PVC that has taken the name, even if a controller keeps creating it; its disk is kept in turn")
	flags.BoolVar(&options.RestartPods, "restart-pods", false, "delete the pods that must restart, if they have a controller that creates them again")
	flags.BoolVar(&options.Wait, "wait", true, "return only when each PVC is Bound")
	flags.DurationVar(&options.Timeout, "timeout", bindingTimeout, "how long to wait for each PVC to be Bound")
	cmd.Args = func(_ *cobra.Command, args []string) error {
		options.Objects, options.Selector = args, inspectFlags.selector
		return options.ValidateRequest()
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if options.InspectOptions, err = inspectFlags.options(cmd, args, false); err != nil {
			return err
		}
		words := repairWords{nothing: "No deleted PVC of that namespace has its disk kept.", done: "Undeleted."}
		switch {
		case options.Timeout <= 0:
			return usageErrorf("--timeout must be more than zero; --wait=false does not wait")
		case options.RestartPods && !options.Wait:
			return usageErrorf("--restart-pods needs --wait: the pods must restart only once the syncer is ready for that")
		case !options.Wait:
			words.done = "Asked for. `volbridge status` shows when the syncer has done it."
		}
		repair, err := syncer.Undelete(cmd.Context(), options)
		if err != nil {
			return err
		}
		return writeFlags.carryOut(cmd, repair, words)
	}
	return cmd
}
