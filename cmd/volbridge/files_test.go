//go:build unix

package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const migrateBoth = "migrate --to vcluster@0.20 --write --merge a.yaml b.yaml"

func TestWriteKeepsTheOwnerAndALink(t *testing.T) {
	inDir(t, map[string]string{"real.yaml": oldIngresses, "b.yaml": oldNodes})
	// Only root can give a file away.
	uid, gid := os.Getuid(), os.Getgid()
	if uid == 0 {
		uid, gid = 1234, 5678
	}
	if err := errors.Join(os.Symlink("real.yaml", "a.yaml"), os.Chown("real.yaml", uid, gid), os.Chmod("real.yaml", 0o640)); err != nil {
		t.Fatal(err)
	}
	step{line: migrateBoth}.run(t)
	info, err := os.Lstat("real.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if owner := info.Sys().(*syscall.Stat_t); int(owner.Uid) != uid || int(owner.Gid) != gid || info.Mode() != 0o640 {
		t.Errorf("got %d:%d and %s", owner.Uid, owner.Gid, info.Mode())
	}
	if target, _ := os.Readlink("a.yaml"); target != "real.yaml" || !strings.Contains(textOf(t, "real.yaml"), "toHost") {
		t.Errorf("the link leads to %q, and the file is\n%s", target, textOf(t, "real.yaml"))
	}
}

func TestWriteChangesNoFileUnlessItCanChangeAll(t *testing.T) {
	for cause, obstruct := range map[string]func() error{
		"b.yaml: it is read-only":          func() error { return os.Chmod("b.yaml", 0o444) },
		"b.yaml: it has another hard link": func() error { return os.Link("b.yaml", "b.old") },
		"b.yaml is named twice":            func() error { return errors.Join(os.Remove("b.yaml"), os.Symlink("a.yaml", "b.yaml")) },
	} {
		t.Run(cause, func(t *testing.T) {
			files := map[string]string{"a.yaml": oldIngresses, "b.yaml": oldIngresses}
			inDir(t, files)
			if err := obstruct(); err != nil {
				t.Fatal(err)
			}
			step{line: migrateBoth, code: exitFailure, stderr: cause}.run(t)
			wantUnchanged(t, files)
			if left, _ := filepath.Glob(".volbridge-*"); len(left) > 0 {
				t.Errorf("%s is left behind", left)
			}
		})
	}
}

func TestAFailedRenameIsUndone(t *testing.T) {
	files := map[string]string{"a": "old", "b": "old"}
	inDir(t, files)
	a, errA := prepare(fileEdit{"a", []byte("old"), []byte("new")})
	b, errB := prepare(fileEdit{"b", []byte("old"), []byte("new")})
	if err := errors.Join(errA, errB, os.Remove(b.after)); err != nil {
		t.Fatal(err)
	}
	if err := renameAll([]replacement{a, b}); err == nil || !strings.Contains(err.Error(), "nothing was written: b") {
		t.Errorf("got %v", err)
	}
	wantUnchanged(t, files)
}

func TestWriteSparesAnEditThatCameBetween(t *testing.T) {
	files := map[string]string{"a": "edited"}
	inDir(t, files)
	if err := replaceFiles([]fileEdit{{"a", []byte("old"), []byte("new")}}); err == nil || !strings.Contains(err.Error(), "changed since it was read") {
		t.Errorf("got %v", err)
	}
	wantUnchanged(t, files)
}

func TestAWrapperMayReferToANamedFileThroughALink(t *testing.T) {
	inDir(t, map[string]string{"helmfile.yaml": "releases: [{chart: loft/vcluster, version: 0.19.5, values: [link.yaml]}]", "real.yaml": oldIngresses})
	if err := os.Symlink("real.yaml", "link.yaml"); err != nil {
		t.Fatal(err)
	}
	step{line: "migrate --to vcluster@0.20 --write real.yaml", code: exitFailure, stderr: "helmfile.yaml is a layer of the same vCluster"}.run(t)
	step{line: "migrate --to vcluster@0.20 --write real.yaml helmfile.yaml"}.run(t)
	step{line: "lint --strict helmfile.yaml", stdout: "for vcluster 0.20"}.run(t)
}
