package main

import (
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/syncer"
)

// version is set by the linker: -ldflags "-X main.version=v1.2.3".
var version string

func newVersionCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs}
	flags := addOutputFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		out, err := flags.output(cmd)
		if err != nil {
			return err
		}
		return syncer.PrintVersion(out, buildVersion())
	}
	return cmd
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
