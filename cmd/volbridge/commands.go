package main

import "github.com/spf13/cobra"

func commands() []*cobra.Command {
	return []*cobra.Command{
		newRunCommand(),
		newHostCommand(),
		newLintCommand(),
		newMigrateCommand(),
		newSchemaCommand(),
		newExplainCommand(),
		newStatusCommand(),
		newTenantsCommand(),
		newPlanCommand(),
		newUndeleteCommand(),
		newMoveCommand(),
		newCopyCommand(),
		newRecoverCommand(),
		newPruneCommand(),
		newHandoverCommand(),
		newAdoptCommand(),
		newReleaseCommand(),
		newInjectCommand(),
		newVersionCommand(),
	}
}
