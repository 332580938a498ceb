package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/config/migrate"
	"github.com/volbridge/volbridge/config/words"
)

type migrateFlags struct {
	*editFlags
	options       migrate.Options
	force, strict bool
	output        string
}

func newMigrateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "migrate FILE... --to vcluster@X|volbridge/v1",
		Short: "Convert values to another release, or to volbridge settings",
		Long: `Convert vCluster values up or down to another release, or to volbridge settings.

Comments, order and wrappers are kept. A value that has no equivalent is left as a comment. A report
on standard error says what the upgrade does to the datastore, its PVC and the control plane.
Name all the files that share a layer, such as a base and its overlays, in one run. --write refuses
a result that would start on another datastore, lose its PVC, or leave one of those files behind.
FILE may be - for standard input.`,
		Example: `  volbridge migrate values.yaml --to vcluster@0.30 --diff
  volbridge migrate helmrelease.yaml --to vcluster@0.36.1 --write --strict -o json
  volbridge migrate --merge base.yaml prod.yaml --from vcluster@0.19 --to vcluster@0.20 --write
  volbridge migrate values.yaml --to volbridge/v1 > settings.yaml`,
		Args: cobra.MinimumNArgs(1),
	}
	f, formats := &migrateFlags{editFlags: addEditFlags(cmd)}, []string{"text", "json"}
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		switch err := f.options.Validate(); {
		case err != nil:
			return usageError{err}
		case !slices.Contains(formats, f.output):
			return usageErrorf("unknown output format %q: want text or json", f.output)
		}
		return f.run(cmd, names)
	}
	flags := cmd.Flags()
	flags.Var(targetFlag{&f.options.To}, "to", "what to convert to: vcluster@X or volbridge/v1")
	flags.Var(targetFlag{&f.options.From}, "from", "the release that read the file so far (default: the one that it names or fits)")
	flags.StringVar(&f.options.Distro, "distro", "", "the `distro` whose chart is used before 0.20: k3s, k0s, k8s or eks (default: from the file)")
	flags.StringVar(&f.options.Chart, "chart", "", chartUsage+" for --to")
	flags.StringVar(&f.options.Root, "root", "", rootUsage)
	flags.BoolVar(&f.options.Merge, "merge", false, "convert the files together, merged as Helm merges -f; each key stays in its file")
	flags.BoolVar(&f.force, "force", false, "accept a result that would start on another datastore, lose its PVC or a variable, or leave a file behind")
	flags.BoolVar(&f.strict, "strict", false, "exit 1, and write nothing, if any value is dropped or not read, or the target still refuses the result")
	flags.StringVarP(&f.output, "output", "o", "text", "output `format`: text, or json for the report and the result as one object")
	completeFormats(cmd, formats)
	cobra.CheckErr(cmd.MarkFlagRequired("to"))
	return cmd
}

func (f *migrateFlags) run(cmd *cobra.Command, names []string) error {
	edits, err := f.read(cmd, names...)
	if err != nil {
		return err
	}
	result, err := f.convert(edits)
	if errors.Is(err, migrate.ErrUnrelated) {
		return usageError{err}
	} else if err != nil {
		return err
	}
	if result.IsExtract && f.write {
		return fmt.Errorf("the settings cannot replace %s, which also installs vCluster: print them to a new file instead", names[0])
	}
	edits = edits[:len(result.Files)]
	for i, file := range result.Files {
		edits[i].after = file.Data
	}
	refusal := f.refusal(result.Report)
	isWritten := f.write && refusal == nil
	if isWritten {
		if err := replaceFiles(edits); err != nil {
			return err
		}
	}
	if f.output == "json" {
		return errors.Join(f.printJSON(cmd, result, edits, isWritten), refusal)
	}
	if err := f.print(cmd.OutOrStdout(), edits); err != nil {
		return err
	}
	for _, note := range result.Notes {
		fmt.Fprintln(cmd.ErrOrStderr(), note)
	}
	return errors.Join(result.Report.WriteText(cmd.ErrOrStderr()), refusal)
}

func (f *migrateFlags) convert(edits []fileEdit) (migrate.Result, error) {
	files := make([]migrate.File, len(edits))
	for i, edit := range edits {
		files[i] = migrate.File{Name: edit.name, Data: edit.before}
	}
	return migrate.Convert(files, f.options)
}

// refusal returns why the flags do not accept a result, or nil.
func (f *migrateFlags) refusal(report migrate.Report) error {
	lead := ""
	if f.write {
		lead = "nothing was written: "
	}
	switch {
	case len(report.Hazards) > 0 && !f.force && (f.write || f.strict):
		return fmt.Errorf("%s%s; add --force if that is what you want", lead, report.Hazards[0])
	case f.strict && len(report.Unread) > 0:
		return fmt.Errorf("%s--strict accepts no values that were not read, since they may name the datastore: %s: %s", lead, report.Unread[0].File, words.Printable(report.Unread[0].Reason))
	case f.strict && len(report.Dropped)+len(report.Unresolved) > 0:
		return fmt.Errorf("%s--strict accepts no value that is dropped (%d) or still refused (%d)", lead, len(report.Dropped), len(report.Unresolved))
	}
	return nil
}

func (f *migrateFlags) printJSON(cmd *cobra.Command, result migrate.Result, edits []fileEdit, isWritten bool) error {
	type file struct {
		Name    string `json:"name"`
		Changed bool   `json:"changed"`
		Written bool   `json:"written"`
		Content string `json:"content"`
		Diff    string `json:"diff,omitempty"`
	}
	output := struct {
		migrate.Report
		Notes []string `json:"notes,omitempty"`
		Files []file   `json:"files"`
	}{Report: result.Report, Notes: result.Notes}
	for _, edit := range edits {
		out := file{Name: edit.name, Changed: edit.isChange(), Written: isWritten && edit.isChange(), Content: words.Decoded(edit.after)}
		if f.diff {
			out.Diff = edit.diff()
		}
		output.Files = append(output.Files, out)
	}
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(output)
}
