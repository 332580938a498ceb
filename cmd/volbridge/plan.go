package main

import (
	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/syncer"
)

func newPlanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan [pvc/NAME | pv/NAME | sc/NAME | vs/NAME]...",
		Short: "Show what run would write with these settings",
		Long: `Show the first writes that run would make with these settings, as a diff for each object,
with the deletions set apart. Use it before a takeover or a change of settings. It writes nothing.`,
		Example: `  volbridge plan --config new.yaml --host-namespace team-a`,
	}
	flags := addReportFlags(cmd, addOutputFlags(cmd))
	exitCode := cmd.Flags().Bool("exit-code", false, "exit 1 if anything would be written")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := flags.options(cmd, args, true)
		if err != nil {
			return err
		}
		busy, err := syncer.Plan(cmd.Context(), options)
		if err == nil && busy && *exitCode {
			return errSilent
		}
		return err
	}
	return cmd
}
