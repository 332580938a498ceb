package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/volbridge/volbridge/syncer"
)

// outputFlags are kubectl's.
type outputFlags struct {
	formats   []string
	format    string
	noHeaders bool
}

// addOutputFlags offers text, the formats for programs, and any more.
func addOutputFlags(cmd *cobra.Command, more ...string) *outputFlags {
	f := &outputFlags{formats: slices.Concat([]string{"text"}, more, []string{"json", "yaml", "name", "jsonpath", "jsonpath-as-json", "jsonpath-file"})}
	cmd.Flags().StringVarP(&f.format, "output", "o", f.formats[0], "output `format`: "+strings.Join(f.formats, ", ")+"; the last three take =TEMPLATE or =FILE")
	completeFormats(cmd, f.formats)
	return f
}

// addTableFlags is addOutputFlags for a command whose text is a table.
func addTableFlags(cmd *cobra.Command, more ...string) *outputFlags {
	f := addOutputFlags(cmd, more...)
	cmd.Flags().BoolVar(&f.noHeaders, "no-headers", false, "print only the rows of a table")
	return f
}

func (f *outputFlags) output(cmd *cobra.Command) (syncer.Output, error) {
	out := syncer.Output{Writer: cmd.OutOrStdout(), Aside: cmd.ErrOrStderr(), Color: wantsColor(cmd.OutOrStdout()), NoHeaders: f.noHeaders}
	if format, _, hasTemplate := strings.Cut(f.format, "="); !slices.Contains(f.formats, format) || hasTemplate && !strings.HasPrefix(format, "jsonpath") {
		return out, usageErrorf("unknown output format %q: want one of %s", f.format, strings.Join(f.formats, ", "))
	}
	if err := out.SetFormat(f.format); err != nil {
		return out, usageError{err}
	}
	return out, nil
}

func addSelectorFlag(flags *pflag.FlagSet, selector *labels.Selector) {
	flags.FuncP("selector", "l", "only what has these labels, or had them in the virtual cluster, as in `app=db`", func(text string) error {
		parsed, err := labels.Parse(text)
		// An unset shell variable must not select everything for deletion.
		if *selector = nil; err == nil && !parsed.Empty() {
			*selector = parsed
		}
		return err
	})
}

func addRequestTimeoutFlag(flags *pflag.FlagSet, options *clusterOptions) {
	flags.Func("request-timeout", "give up on a single request to a cluster after this `duration`; 0 is the default limit", func(text string) (err error) {
		options.RequestTimeout, err = clientcmd.ParseTimeout(text)
		return err
	})
}
