package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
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

// replacement is a file with both of its texts ready beside it, so that one rename changes it and another undoes that.
type replacement struct{ name, target, after, before string }

// replaceFiles changes all files or none. It keeps a file's owner and permissions, and a symbolic link to it.
func replaceFiles(edits []fileEdit) error {
	var ready []replacement
	for _, edit := range edits {
		if !edit.isChange() {
			continue
		}
		r, err := prepare(edit)
		defer os.Remove(r.after)
		defer os.Remove(r.before)
		if err != nil {
			return fmt.Errorf("nothing was written: %s: %w", edit.name, err)
		}
		ready = append(ready, r)
	}
	return renameAll(ready)
}

func renameAll(ready []replacement) error {
	for i, r := range ready {
		err := os.Rename(r.after, r.target)
		if err == nil {
			continue
		}
		outcome := "nothing was written"
		for _, done := range ready[:i] {
			if undoErr := os.Rename(done.before, done.target); undoErr != nil {
				outcome, err = "only some files were written", errors.Join(err, fmt.Errorf("%s could not be changed back: %w", done.name, undoErr))
			}
		}
		return fmt.Errorf("%s: %s: %w", outcome, r.name, err)
	}
	return nil
}

func prepare(edit fileEdit) (r replacement, err error) {
	r.name = edit.name
	if r.target, err = filepath.EvalSymlinks(edit.name); err != nil {
		return r, err
	}
	info, err := os.Stat(r.target)
	if err != nil {
		return r, err
	}
	if err := checkReplaceable(r.target, info, edit.before); err != nil {
		return r, err
	}
	if r.after, err = writeBeside(r.target, info, edit.after); err != nil {
		return r, err
	}
	r.before, err = writeBeside(r.target, info, edit.before)
	return r, err
}

// checkReplaceable refuses what a rename would allow, since that asks only the directory.
func checkReplaceable(target string, info fs.FileInfo, expected []byte) error {
	switch {
	case !info.Mode().IsRegular():
		return errors.New("it is not a regular file")
	case info.Mode().Perm()&0o222 == 0:
		return errors.New("it is read-only")
	case hardLinks(info) > 1:
		return errors.New("it has another hard link, which would keep the old text: make that a symbolic link, or save the printed result yourself")
	}
	file, err := os.OpenFile(target, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	present, err := io.ReadAll(file)
	if err == nil && !bytes.Equal(present, expected) {
		return errors.New("it has changed since it was read")
	}
	return err
}

// writeBeside writes data to a new file that can take the place of target, and returns its name.
func writeBeside(target string, info fs.FileInfo, data []byte) (string, error) {
	file, err := os.CreateTemp(filepath.Dir(target), ".volbridge-*")
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	return file.Name(), errors.Join(err, copyOwner(file, info), file.Chmod(info.Mode().Perm()), file.Sync(), file.Close())
}
