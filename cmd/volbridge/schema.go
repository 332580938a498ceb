package main

import (
	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/config/catalog"
)

func newSchemaCommand() *cobra.Command {
	var target catalog.Target
	cmd := &cobra.Command{
		Use:   "schema [--for vcluster@X]",
		Short: "Print the JSON Schema of the settings, or of a vCluster release's values",
		Example: `  volbridge schema > volbridge.schema.json
  volbridge schema --for vcluster@0.19 > vcluster.schema.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			schema, err := catalog.Schema(target)
			if err != nil {
				return usageError{err}
			}
			_, err = cmd.OutOrStdout().Write(schema)
			return err
		},
	}
	cmd.Flags().Var(targetFlag{&target}, "for", "a release such as vcluster@0.19.5 (default volbridge/v1)")
	return cmd
}
