package main

import (
	"bytes"
	"fmt"
	"io"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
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

// apply passes the named file, or standard input for "-", through edit.
func (f *editFlags) apply(cmd *cobra.Command, name string, edit func([]byte) ([]byte, error)) error {
	if f.write && name == "-" {
		return usageErrorf("--write needs a file, not standard input")
	}
	before, err := untilInterrupted(cmd.Context(), func() ([]byte, error) { return readToEdit(name, cmd.InOrStdin()) })
	if err != nil {
		return err
	}
	after, err := edit(before)
	if err != nil {
		return err
	}
	if f.write && !bytes.Equal(before, after) {
		if err := replaceFile(name, after); err != nil {
			return fmt.Errorf("%s is unchanged: %w", name, err)
		}
	}
	switch {
	case f.diff:
		_, err = io.WriteString(cmd.OutOrStdout(), udiff.Unified(name, name, asText(before), asText(after)))
	case !f.write:
		_, err = cmd.OutOrStdout().Write(after)
	}
	return err
}

// asText decodes UTF-16, so that its diff can be read.
func asText(data []byte) string {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		if text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(data); err == nil {
			return string(text)
		}
	}
	return string(data)
}
