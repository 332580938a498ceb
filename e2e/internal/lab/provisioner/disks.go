package provisioner

import (
	"errors"
	"io/fs"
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

// createIn makes a volume's disk a directory that other volumes may have too, and returns that.
func (d Disks) createIn(volume, directory string) (string, error) {
	shared := filepath.Join(d.Dir, "export", directory)
	if err := os.MkdirAll(shared, 0o700); err != nil {
		return "", err
	}
	if err := os.Symlink(shared, d.Path(volume)); !errors.Is(err, fs.ErrExist) {
		return shared, err
	}
	return shared, nil
}

// LockFile, on a disk, makes its deletion fail with LockedMessage.
const (
	LockFile      = ".locked"
	LockedMessage = "the node that has the disk does not answer"
)

func (d Disks) remove(volume string) error {
	if exists(filepath.Join(d.Path(volume), LockFile)) {
		return errors.New(LockedMessage)
	}
	shared, _ := os.Readlink(d.Path(volume)) // Most disks are no link, and have nothing more to remove.
	return errors.Join(os.RemoveAll(shared), os.RemoveAll(d.Path(volume)))
}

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
