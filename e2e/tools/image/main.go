// Command image packs built binaries into the volbridge image. It needs no container runtime and no base image.
//
//	image -name NAME -output FILE [-push] ARCH=BINARY...
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	flags := flag.NewFlagSet("image", flag.ExitOnError)
	imageName := flags.String("name", "", "the image's `name`, with its registry and tag")
	version := flags.String("version", "", "the `version` for the image's label")
	output := flags.String("output", "", "the OCI archive `file` to write")
	push := flags.Bool("push", false, "also push the image, with the credentials of docker login or podman login")
	if err := flags.Parse(args); err != nil {
		return err
	}
	tag, err := name.NewTag(*imageName)
	if err != nil {
		return fmt.Errorf("-name: %w", err)
	}
	var binaries []binary
	for _, arg := range flags.Args() {
		arch, path, ok := strings.Cut(arg, "=")
		if !ok {
			return fmt.Errorf("%q is not ARCH=BINARY", arg)
		}
		binaries = append(binaries, binary{arch, path})
	}
	if len(binaries) == 0 || *output == "" {
		return errors.New("want -output, and at least one ARCH=BINARY")
	}
	index, err := buildIndex(binaries, *version)
	if err != nil {
		return err
	}
	if err := writeArchive(*output, *imageName, index); err != nil {
		return err
	}
	if *push {
		if err := remote.WriteIndex(tag, index, remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
			return fmt.Errorf("pushing %s: %w", tag, err)
		}
	}
	digest, err := index.Digest()
	if err == nil {
		fmt.Printf("%s@%s\n", *imageName, digest)
	}
	return err
}
