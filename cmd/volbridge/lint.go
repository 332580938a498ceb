package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/config/catalog"
	"github.com/volbridge/volbridge/config/lint"
)

const (
	rootUsage  = "also follow references into this `directory`, such as the root of the repository"
	chartUsage = "`path` of vCluster's chart, a directory or a .tgz, whose own schema and defaults are used"
)

func newLintCommand() *cobra.Command {
	var (
		options lint.Options
		output  string
		strict  bool
	)
	formats := []string{"text", "json", "github", "sarif"}
	cmd := &cobra.Command{
		Use:   "lint [FILE|DIR|-]...",
		Short: "Check settings and vCluster values against their release",
		Long: `Check volbridge settings, and values for vCluster ` + catalog.KnownReleases() + `, without a cluster.

A directory, by default the current one, is searched for values: plain, in a parent chart, or in
the objects of Flux, Argo CD, vCluster Platform, Cluster API, Crossplane, kustomize and helmfile.
These name their own release, and their references are followed within the given directories.
With no release known, lint says which ones the file fits. A .volbridge.yaml can give a release,
a merge order and rules to ignore by path.`,
		Example: `  volbridge lint values.yaml --for vcluster@0.19.5
  volbridge lint --merge base.yaml prod.yaml --for vcluster@0.30
  volbridge lint values.yaml --chart vcluster-0.38.0.tgz
  helm get values my-vcluster | volbridge lint -
  volbridge lint clusters/ -o github`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if !slices.Contains(formats, output) {
				return usageErrorf("unknown output format %q: want text, json, github or sarif", output)
			}
			if len(paths) == 0 {
				paths = []string{"."}
			}
			options.Stdin = cmd.InOrStdin()
			report, readErr := untilInterrupted(cmd.Context(), func() (lint.Report, error) { return lint.Check(paths, options) })
			if errors.Is(readErr, errInterrupted) {
				return readErr
			}
			if err := printReport(cmd, report, output); err != nil {
				return err
			}
			if errs, warnings := report.Count(); readErr == nil && (errs > 0 || strict && warnings > 0) {
				return errSilent
			}
			return readErr
		},
	}
	flags := cmd.Flags()
	flags.Var(targetFlag{&options.For}, "for", "the release to check for, such as vcluster@0.19.5; beats the one that a file names")
	flags.BoolVar(&options.Merge, "merge", false, "check the files as one, merged as Helm merges -f")
	flags.BoolVar(&options.SkipOthers, "skip-others", false, "skip named files that are not recognisably settings or values, as in a directory")
	flags.StringVar(&options.Chart, "chart", "", chartUsage)
	flags.StringVar(&options.Root, "root", "", rootUsage)
	flags.BoolVar(&strict, "strict", false, "exit 1 on warnings too")
	flags.StringVarP(&output, "output", "o", "text", "output `format`: text, json, github or sarif")
	completeFormats(cmd, formats)
	return cmd
}

func printReport(cmd *cobra.Command, report lint.Report, format string) error {
	out := cmd.OutOrStdout()
	if format == "text" {
		return report.WriteText(out, wantsColor(out))
	}
	printNotes(cmd, append(report.Notes, report.Summary()))
	switch format {
	case "json":
		return report.WriteJSON(out)
	case "github":
		return report.WriteGitHub(out)
	default:
		return report.WriteSARIF(out, buildVersion())
	}
}
