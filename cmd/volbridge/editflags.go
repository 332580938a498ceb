package main

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/config/words"
)

// editFlags are the flags of every command that changes a user's file.
type editFlags struct {
	write, diff bool
}

func addEditFlags(cmd *cobra.Command) *editFlags {
	f := &editFlags{}
	cmd.Flags().BoolVarP(&f.write, "write", "w", false, "replace the file, atomically, instead of printing the result")
	cmd.Flags().BoolVar(&f.diff, "diff", false, "print the change instead of the result")
	return f
}

// fileEdit is a file before and after a command.
type fileEdit struct {
	name          string
	before, after []byte
}

func (e fileEdit) isChange() bool { return !bytes.Equal(e.before, e.after) }

func (e fileEdit) diff() string {
	return udiff.Unified(e.name, e.name, words.Decoded(e.before), words.Decoded(e.after))
}

// read reads the named files, and standard input for "-".
func (f *editFlags) read(cmd *cobra.Command, names ...string) ([]fileEdit, error) {
	if f.write && slices.Contains(names, "-") {
		return nil, usageErrorf("--write needs a file, not standard input")
	}
	edits := make([]fileEdit, len(names))
	for i, name := range names {
		data, err := untilInterrupted(cmd.Context(), func() ([]byte, error) { return readToEdit(name, cmd.InOrStdin()) })
		if err != nil {
			return nil, err
		}
		edits[i] = fileEdit{name: name, before: data}
	}
	return edits, nil
}

// print prints the diffs, or the results unless they are written. Several results make one stream of YAML.
func (f *editFlags) print(out io.Writer, edits []fileEdit) error {
	var text bytes.Buffer
	for _, edit := range edits {
		switch {
		case f.diff:
			text.WriteString(edit.diff())
		case f.write:
		case len(edits) == 1:
			text.Write(edit.after)
		default:
			fmt.Fprintf(&text, "---\n# File: %q\n%s\n", edit.name, strings.TrimSuffix(words.Decoded(edit.after), "\n"))
		}
	}
	_, err := text.WriteTo(out)
	return err
}
