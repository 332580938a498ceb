package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/config/words"
	"github.com/volbridge/volbridge/syncer"
)

func newMoveCommand() *cobra.Command {
	return addTransfer(&cobra.Command{
		Use:   "move pvc/NAME... | --all",
		Short: "Give PVCs' disks to other names, namespaces or virtual clusters",
		Long: `Give each PVC's disk to a new PVC, with its labels, annotations, StorageClass, size and reclaim policy,
and delete the old one. No data is copied. No pod may use the PVC. In a virtual cluster that was
restored from the source's snapshot, each PVC gets its own disk in place.

It needs the permissions of the host's administrator. It prints what it would do, acts with --yes,
and returns once each new PVC is Bound. After an interruption, run it again.`,
		Example: `  volbridge move pvc/data -n shop --as orders --host-namespace team-a --yes
  volbridge move --all -n shop --to-namespace billing --host-namespace team-a --yes
  volbridge move --all --host-namespace team-a --to-host-namespace team-b --yes`,
	}, syncer.TransferRequest{}, "Moved.")
}

func newCopyCommand() *cobra.Command {
	return addTransfer(&cobra.Command{
		Use:   "copy pvc/NAME... | --all",
		Short: "Copy PVCs' disks to other names, namespaces or virtual clusters",
		Long: `Give new PVCs copies of the disks, from CSI snapshots on the host. The source keeps running. All
snapshots are taken before any is restored, and are deleted afterwards. In a virtual cluster that
was restored from the source's snapshot, each PVC gets its copy in place.

It needs the permissions of the host's administrator. It prints what it would do, acts with --yes,
and returns once each new PVC is Bound. After an interruption, run it again: that uses the same
snapshots, unless some are missing or they are over an hour old.`,
		Example: `  volbridge copy pvc/data -n shop --to-namespace staging --host-namespace team-a --yes
  volbridge copy --all --host-namespace team-a --to-host-namespace team-b --yes`,
	}, syncer.TransferRequest{IsCopy: true}, "Copied.")
}

func addTransfer(cmd *cobra.Command, request syncer.TransferRequest, done string) *cobra.Command {
	var to clusterOptions
	repairFlags, flags := addRepairFlags(cmd), cmd.Flags()
	flags.StringVarP(&request.Namespace, "namespace", "n", "", "the PVCs' `namespace` (default: default, or with --all every one)")
	flags.BoolVar(&request.All, "all", false, "every PVC of the namespace, or of the virtual cluster")
	addSelectorFlag(flags, &request.Selector)
	flags.StringVar(&request.As, "as", "", "`name` of the new PVC")
	flags.StringVar(&request.ToNamespace, "to-namespace", "", "`namespace` of the new PVCs, which is created if need be")
	flags.StringVar(&to.HostNamespace, "to-host-namespace", "", "the target virtual cluster's `namespace` on the host")
	flags.StringVar(&to.Name, "to-name", "", "`name` of the target virtual cluster, if its host namespace has several")
	flags.StringVar(&to.VirtualKubeconfig, "to-virtual-kubeconfig", "", "kubeconfig `file` of the target, if it cannot be found from its Lease")
	timeout := flags.Duration("timeout", 30*time.Minute, "how long to wait for all PVCs to be Bound")
	cmd.Args = func(_ *cobra.Command, args []string) error {
		request.Objects = args
		return request.Validate()
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		source, err := repairFlags.options(cmd)
		if err != nil {
			return err
		}
		if err := request.Validate(); err != nil || *timeout <= 0 { // A variable may have set a flag.
			return usageError{cmp.Or(err, fmt.Errorf("--timeout must be more than zero, and is %s", *timeout))}
		}
		to.RequestTimeout = repairFlags.cluster.options.RequestTimeout
		target, err := to.findTarget(cmd, source)
		if err != nil {
			return err
		}
		transfer, err := syncer.PlanTransfer(cmd.Context(), source, target, request)
		if err != nil {
			return err
		}
		return repairFlags.runTransfer(cmd, transfer, *timeout, done)
	}
	return cmd
}

// findTarget goes by the settings that the target's syncer has published.
func (o clusterOptions) findTarget(cmd *cobra.Command, source syncer.Options) (syncer.Options, error) {
	o.HostNamespace, o.Settings = cmp.Or(o.HostNamespace, source.HostNamespace), config.Default()
	if o.HostNamespace == source.HostNamespace && cmp.Or(o.Name, source.Name) == source.Name {
		if o.VirtualKubeconfig != "" {
			return source, usageErrorf("--to-virtual-kubeconfig needs --to-host-namespace or --to-name, to say which virtual cluster that is")
		}
		return source, nil
	}
	given, err := o.given()
	if err != nil {
		return given, err
	}
	given.Host, given.ConnectTimeout = source.Host, source.ConnectTimeout
	return o.find(cmd, given, true)
}

// runTransfer does all or nothing, since the disks of one application belong together.
func (f *writeFlags) runTransfer(cmd *cobra.Command, transfer *syncer.Transfer, timeout time.Duration, done string) error {
	if len(transfer.Items) == 0 {
		printNotes(cmd, transfer.Notes)
		return errors.New("no PVC there has a disk on the host")
	}
	if slices.ContainsFunc(transfer.Items, func(item syncer.RepairItem) bool { return item.Blocked }) {
		f.yes = false
		return cmp.Or(f.carryOut(cmd, &transfer.Repair, repairWords{hint: "Mend what is BLOCKED, or name the other PVCs."}), errSilent)
	}
	return f.carryOutBy(cmd, &transfer.Repair, repairWords{done: done}, func(ctx context.Context, progress io.Writer) []error {
		ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("not done after %s", timeout))
		defer cancel()
		return transfer.Run(ctx, func(line string) { fmt.Fprintln(progress, words.Printable(line)) })
	})
}
