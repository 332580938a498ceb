package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// maxReadBytes is more than the parser takes, so a file that is cut short there is refused.
const maxReadBytes = 8 << 20

func readToEdit(name string, stdin io.Reader) ([]byte, error) {
	source := stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source = file
	}
	return io.ReadAll(io.LimitReader(source, maxReadBytes))
}

// replaceFiles writes each file whole, and none unless all could be prepared. It keeps a file's permissions, and a link to it.
func replaceFiles(edits []fileEdit) error {
	var renames []func() error
	for _, edit := range edits {
		if !edit.isChange() {
			continue
		}
		temp, target, err := writeBeside(edit.name, edit.after)
		if temp != "" {
			defer os.Remove(temp)
		}
		if err != nil {
			return fmt.Errorf("%s is unchanged: %w", edit.name, err)
		}
		renames = append(renames, func() error { return os.Rename(temp, target) })
	}
	for done, rename := range renames {
		if err := rename(); err != nil {
			return fmt.Errorf("only %d of %d files were replaced: %w", done, len(renames), err)
		}
	}
	return nil
}

// writeBeside writes data to a new file that can take the place of target, the file that name leads to.
func writeBeside(name string, data []byte) (temp, target string, err error) {
	if target, err = filepath.EvalSymlinks(name); err != nil {
		return "", "", err
	}
	info, err := os.Stat(target)
	if err != nil {
		return "", "", err
	}
	if !info.Mode().IsRegular() {
		return "", "", errors.New("it is not a regular file")
	}
	file, err := os.CreateTemp(filepath.Dir(target), ".volbridge-*")
	if err != nil {
		return "", "", err
	}
	_, err = file.Write(data)
	return file.Name(), target, errors.Join(err, file.Chmod(info.Mode().Perm()), file.Sync(), file.Close())
}
