package provisioner

import (
	"errors"
	"os"
	"path/filepath"
)

// Disks is a folder with one directory for each provisioned volume, in block mode too.
type Disks struct{ Dir string }

// Path is the directory of the host volume with that name.
func (d Disks) Path(volume string) string { return filepath.Join(d.Dir, volume) }

// Exists says whether the volume's disk is there.
func (d Disks) Exists(volume string) bool { return volume != "" && exists(d.Path(volume)) }

// WriteFile puts a file on a disk, as a pod would.
func (d Disks) WriteFile(volume, name, text string) error {
	return os.WriteFile(filepath.Join(d.Path(volume), name), []byte(text), 0o600)
}

// ReadFile reads a file from a disk.
func (d Disks) ReadFile(volume, name string) (string, error) {
	text, err := os.ReadFile(filepath.Join(d.Path(volume), name))
	return string(text), err
}

// create makes a blank disk, or a copy of the directory source. A claim can be provisioned twice, so it keeps a disk that exists.
func (d Disks) create(volume, source string) error {
	if source == "" {
		return os.MkdirAll(d.Path(volume), 0o700)
	}
	return copyOnce(d.Path(volume), source)
}

func (d Disks) remove(volume string) error { return os.RemoveAll(d.Path(volume)) }

func copyOnce(to, from string) error {
	if exists(to) {
		return nil
	}
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		return errors.Join(err, os.RemoveAll(to))
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
