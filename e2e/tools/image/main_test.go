package main

import (
	"archive/tar"
	"crypto/x509"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func filesOf(t *testing.T, image v1.Image) map[string]string {
	files := map[string]string{}
	archive := tar.NewReader(mutate.Extract(image))
	for header, err := archive.Next(); err != io.EOF; header, err = archive.Next() {
		must(t, err)
		data, err := io.ReadAll(archive)
		must(t, err)
		files[header.Name] = string(data)
	}
	return files
}

func TestEachPlatformPullsItsOwnBinary(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("DOCKER_CONFIG", dir)
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	tag, err := name.NewTag(strings.TrimPrefix(server.URL, "http://") + "/volbridge:v1")
	must(t, err)
	args, arches := []string{"-name", tag.String(), "-output", filepath.Join(dir, "image.tar"), "-push"}, []string{"amd64", "arm64"}
	for _, arch := range arches {
		must(t, os.WriteFile(filepath.Join(dir, arch), []byte("for "+arch), 0o600))
		args = append(args, arch+"="+filepath.Join(dir, arch))
	}
	must(t, run(args))

	for _, arch := range arches {
		image, err := remote.Image(tag, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: arch}))
		must(t, err)
		must(t, validate.Image(image))
		config, err := image.ConfigFile()
		must(t, err)
		files := filesOf(t, image)
		if got := files[strings.TrimPrefix(config.Config.Entrypoint[0], "/")]; got != "for "+arch || config.Config.User != "65532:65532" {
			t.Errorf("%s runs %q as %q", arch, got, config.Config.User)
		}
		if !x509.NewCertPool().AppendCertsFromPEM([]byte(files["etc/ssl/certs/ca-certificates.crt"])) {
			t.Errorf("%s has no root certificates", arch)
		}
	}

	first, err := remote.Head(tag)
	must(t, err)
	must(t, run(args))
	second, err := remote.Head(tag)
	must(t, err)
	if first.Digest != second.Digest {
		t.Errorf("the same binaries gave %s, then %s", first.Digest, second.Digest)
	}
}
