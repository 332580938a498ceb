package main

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/volbridge/volbridge/syncer"
)

// repairFlags are the flags of the commands that print what they would do, and act with --yes.
type repairFlags struct {
	cluster *clusterFlags
	*writeFlags
	connectTimeout time.Duration
}

func addRepairFlags(cmd *cobra.Command) *repairFlags {
	f := &repairFlags{cluster: addClusterFlags(cmd), writeFlags: addWriteFlags(cmd)}
	addRequestTimeoutFlag(cmd.Flags(), &f.cluster.options)
	cmd.Flags().DurationVar(&f.connectTimeout, "connect-timeout", 10*time.Second, "how long to wait for the clusters to answer")
	return f
}

func (f *repairFlags) options(cmd *cobra.Command) (syncer.Options, error) {
	loaded, err := f.cluster.load(cmd)
	if err != nil {
		return syncer.Options{}, err
	}
	if _, err := f.output(cmd); err != nil {
		return syncer.Options{}, err
	}
	options, err := loaded.given()
	if options.ConnectTimeout = f.connectTimeout; err == nil && f.connectTimeout < 0 {
		err = usageErrorf("--connect-timeout must not be negative")
	}
	if err != nil {
		return options, err
	}
	newLogger(cmd.ErrOrStderr(), slog.LevelError)
	printNotes(cmd, loaded.Notes)
	options.Host = sync.OnceValues(options.Host) // The file may be a pipe.
	return loaded.find(cmd, options, false)
}

// run returns the RunE of a command that needs both clusters.
func (f *repairFlags) run(prepare func(context.Context, syncer.Options) (*syncer.Repair, error), say repairWords) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		options, err := f.options(cmd)
		if err != nil {
			return err
		}
		repair, err := prepare(cmd.Context(), options)
		if err != nil {
			return err
		}
		return f.carryOut(cmd, repair, say)
	}
}

func addSelectionFlags(cmd *cobra.Command) func(args []string) (syncer.Selection, error) {
	namespace := cmd.Flags().StringP("namespace", "n", "", "only the PVCs of this `namespace` in the virtual cluster")
	all := cmd.Flags().BoolP("all-namespaces", "A", false, "look in all namespaces, even if one is given")
	var selector labels.Selector
	addSelectorFlag(cmd.Flags(), &selector)
	return func(args []string) (syncer.Selection, error) {
		selection := syncer.Selection{Namespace: *namespace, Selector: selector, Objects: args}
		if *all {
			selection.Namespace = ""
		}
		if err := selection.Validate(); err != nil {
			return selection, usageError{err}
		}
		return selection, nil
	}
}
