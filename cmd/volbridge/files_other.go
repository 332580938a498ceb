//go:build !unix

package main

import (
	"io/fs"
	"os"
)

// Here a file's information tells neither its links nor its owner.

func hardLinks(fs.FileInfo) int { return 1 }

func copyOwner(*os.File, fs.FileInfo) error { return nil }
