package main

import (
	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/config/catalog"
)

func newSchemaCommand() *cobra.Command {
	var (
		target catalog.Target
		chart  string
	)
	cmd := &cobra.Command{
		Use:   "schema [--for vcluster@X] [--chart DIR|FILE.tgz]",
		Short: "Print the JSON Schema of the settings, or of a vCluster release's values",
		Example: `  volbridge schema > volbridge.schema.json
  volbridge schema --for vcluster@0.19 > vcluster.schema.json
  volbridge schema --chart vcluster-0.36.1.tgz > vcluster.schema.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			schema, err := catalog.Schema(target, chart)
			if err != nil && chart == "" {
				return usageError{err}
			} else if err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(schema)
			return err
		},
	}
	cmd.Flags().Var(targetFlag{&target}, "for", "a release such as vcluster@0.19.5 (default volbridge/v1)")
	cmd.Flags().StringVar(&chart, "chart", "", chartUsage+", with its descriptions")
	return cmd
}
