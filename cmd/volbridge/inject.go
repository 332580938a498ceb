package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/config/inject"
)

func newInjectCommand() *cobra.Command {
	var options inject.Options
	cmd := &cobra.Command{
		Use:   "inject FILE --for vcluster@X",
		Short: "Add the sidecar to a vCluster's values",
		Long: `Add volbridge to a vCluster's values: the container, the RBAC permissions that its settings need, and
vCluster's own storage syncers turned off. Comments, order and wrappers are kept.

The settings come from --config, or else from a sidecar that is there already, or else from the
values' own storage settings. A release before 0.30 takes no sidecar, so the command that installs
volbridge's chart beside it is printed on standard error. FILE may be - for standard input.`,
		Example: `  volbridge inject values.yaml --for vcluster@0.36 --image registry.example.com/volbridge:v1 --write
  volbridge inject helmrelease.yaml --config settings.yaml --diff`,
		Args: cobra.ExactArgs(1),
	}
	edit := addEditFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := options.Validate(); err != nil {
			return usageError{err}
		}
		edits, err := edit.read(cmd, args[0])
		if err != nil {
			return err
		}
		result, err := inject.Inject(args[0], edits[0].before, options)
		if err != nil {
			return err
		}
		for _, note := range result.Notes {
			fmt.Fprintln(cmd.ErrOrStderr(), note)
		}
		if result.ChartCommand != "" {
			fmt.Fprintf(cmd.ErrOrStderr(), "\nThese values have no sidecar. Set NAME and NAMESPACE to the vCluster's, and run the chart beside it:\n\n%s", result.ChartCommand)
		}
		if edits[0].after = result.Data; edit.write {
			if err := replaceFiles(edits); err != nil {
				return err
			}
		}
		return edit.print(cmd.OutOrStdout(), edits)
	}
	flags := cmd.Flags()
	flags.Var(targetFlag{&options.For}, "for", "the release that reads the values, such as vcluster@0.36 (default: the one that a wrapper names)")
	flags.StringVar(&options.Image, "image", "", "`name` of the volbridge image (default: the sidecar's present one, or localhost/volbridge:dev)")
	flags.StringArrayVar(&options.SettingsFiles, "config", nil, "settings `file`; repeat it to merge several, as Helm merges -f")
	flags.StringVar(&options.Root, "root", "", rootUsage)
	flags.BoolVar(&options.Chart, "chart", false, "prepare the values for volbridge's chart to run beside them, and add no sidecar")
	flags.BoolVar(&options.Metrics, "metrics", false, "serve Prometheus metrics from the sidecar, on port 9464")
	return cmd
}
