package main

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

func newRootCommand(stdin io.Reader, stdout, stderr io.Writer) *cobra.Command {
	root := &cobra.Command{
		Use:   "volbridge",
		Short: "Give a virtual Kubernetes control plane real storage from a host cluster",
		Long: `volbridge gives a virtual Kubernetes cluster, such as a vCluster, real storage from a host cluster.

Exit codes: 0 fine, 1 findings or failure, 2 wrong usage.`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	// No template is set: text/template would make the linker keep every unused method.
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.AddCommand(commands()...)
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		// Cobra answers an unknown subcommand of a group with help and success.
		if !cmd.Runnable() {
			cmd.Args = cobra.NoArgs
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
	return root
}

// asPlugin adapts to the names under which kubectl runs a plugin and asks it for completions. It returns the arguments.
func asPlugin(root *cobra.Command, program string, args []string) []string {
	switch strings.TrimSuffix(filepath.Base(program), ".exe") {
	case "kubectl-volbridge":
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl volbridge"}
	case "kubectl_complete-volbridge":
		return append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	return args
}

// trackStart returns a flag that is set once a command's own code runs. Cobra's errors have no
// type, but all that come before that moment are about the command line.
func trackStart(root *cobra.Command) *bool {
	started := new(bool)
	var wrap func(cmd *cobra.Command)
	wrap = func(cmd *cobra.Command) {
		if run := cmd.RunE; run != nil {
			cmd.RunE = func(cmd *cobra.Command, args []string) error {
				*started = true
				return run(cmd, args)
			}
		}
		for _, child := range cmd.Commands() {
			wrap(child)
		}
	}
	wrap(root)
	return started
}
