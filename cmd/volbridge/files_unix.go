//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

func hardLinks(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Nlink) }

func copyOwner(to *os.File, from fs.FileInfo) error {
	owner := from.Sys().(*syscall.Stat_t)
	if err := to.Chown(int(owner.Uid), int(owner.Gid)); err != nil {
		return fmt.Errorf("its owner, %d:%d, cannot be kept: run as that user, or save the printed result yourself: %w", owner.Uid, owner.Gid, err)
	}
	return nil
}
