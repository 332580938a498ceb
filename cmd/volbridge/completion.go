package main

import (
	"context"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/syncer"
)

// completionTimeout keeps a shell from hanging on a cluster that does not answer.
const completionTimeout = 3 * time.Second

func (f *inspectFlags) completion(complete func(context.Context, syncer.InspectOptions, string) ([]string, error)) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, partial string) ([]string, cobra.ShellCompDirective) {
		newLogger(io.Discard, slog.LevelError)
		if _, err := applyVariables(cmd.Flags()); err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		words, err := complete(ctx, f.tenantOptions(args), partial)
		if err != nil {
			cobra.CompDebugln(err.Error(), false)
		}
		if len(words) > 0 && strings.HasSuffix(words[0], "/") {
			return words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
		}
		return words, cobra.ShellCompDirectiveNoFileComp
	}
}

func completeContexts(file *string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		if _, err := applyVariables(cmd.Flags()); err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		kubeconfig, err := kubeconfigRules(*file).Load()
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		return slices.Sorted(maps.Keys(kubeconfig.Contexts)), cobra.ShellCompDirectiveNoFileComp
	}
}

func completeFormats(cmd *cobra.Command, formats []string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
}
