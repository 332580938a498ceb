package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/config/migrate"
)

func newMigrateCommand() *cobra.Command {
	var options migrate.Options
	cmd := &cobra.Command{
		Use:   "migrate FILE --to vcluster@X|volbridge/v1",
		Short: "Convert values to another release, or to volbridge settings",
		Long: `Convert vCluster values up or down to another release, or to volbridge settings.

Comments, order and wrappers are kept. A value that has no equivalent is named on standard error
and left as a comment. The result passes lint for its target. FILE may be - for standard input.`,
		Example: `  volbridge migrate values.yaml --to vcluster@0.30 --diff
  volbridge migrate helmrelease.yaml --to vcluster@0.36.1 --write
  volbridge migrate values.yaml --to volbridge/v1 > settings.yaml`,
		Args: cobra.ExactArgs(1),
	}
	edit := addEditFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := options.Validate(); err != nil {
			return usageError{err}
		}
		return edit.apply(cmd, args[0], func(data []byte) ([]byte, error) {
			result, err := migrate.Convert(args[0], data, options)
			if err != nil {
				return nil, err
			}
			if result.IsExtract && edit.write {
				return nil, fmt.Errorf("the settings cannot replace %s, which also installs vCluster: print them to a new file instead", args[0])
			}
			for _, note := range result.Notes {
				fmt.Fprintln(cmd.ErrOrStderr(), note)
			}
			return result.Data, nil
		})
	}
	flags := cmd.Flags()
	flags.Var(targetFlag{&options.To}, "to", "what to convert to: vcluster@X or volbridge/v1")
	flags.Var(targetFlag{&options.From}, "from", "the release that read the file so far (default: the one that it names or fits)")
	flags.StringVar(&options.Distro, "distro", "", "the `distro` whose chart is used before 0.20: k3s, k0s, k8s or eks (default: from the file)")
	cobra.CheckErr(cmd.MarkFlagRequired("to"))
	return cmd
}
