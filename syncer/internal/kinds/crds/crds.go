// Package crds holds the snapshot CRDs, as the external-snapshotter client module ships them.
package crds

import (
	"embed"
)

// Go cannot embed another module's files, so they are copied. A test fails when they differ from the module's.
//go:generate go test . -update

//go:embed *.yaml
var files embed.FS

// Manifest returns what reads the CRD of a resource in snapshot.storage.k8s.io. Each read makes a copy, which is seldom needed.
func Manifest(resource string) func() []byte {
	return func() []byte {
		manifest, err := files.ReadFile("snapshot.storage.k8s.io_" + resource + ".yaml")
		if err != nil {
			panic(err) // The files are built in.
		}
		return manifest
	}
}
