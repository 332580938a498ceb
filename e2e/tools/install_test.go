package tools_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

const (
	kubeFolder  = "kube/v1.34.3/bin/linux/arm64/"
	etcdFolder  = "etcd/v3.5.21/"
	etcdRelease = "etcd-v3.5.21-linux-arm64"
	etcdArchive = etcdFolder + etcdRelease + ".tar.gz"
)

// machine is an Arm Linux machine with no conda, whose release sites are one local file server.
type machine struct {
	t           *testing.T
	path, cache string
	releases    *httptest.Server
}

func newMachine(t *testing.T, releases fstest.MapFS) machine {
	m := machine{t: t, path: t.TempDir(), cache: filepath.Join(t.TempDir(), "my cache")}
	m.releases = httptest.NewServer(http.FileServerFS(releases))
	t.Cleanup(m.releases.Close)
	for _, name := range []string{"awk", "chmod", "curl", "gzip", "mkdir", "rm", "sha256sum", "tar"} {
		path, err := exec.LookPath(name)
		must(t, err)
		must(t, os.Symlink(path, filepath.Join(m.path, name)))
	}
	m.addCommand("uname", `if [ "$1" = -s ]; then echo Linux; else echo aarch64; fi`)
	return m
}

func (m machine) addCommand(name, script string) {
	must(m.t, os.WriteFile(filepath.Join(m.path, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
}

func (m machine) install(env ...string) (string, error) {
	return m.installTool("kubernetes", env...)
}

// installTool returns the printed folder, or an error with what the script said.
func (m machine) installTool(tool string, env ...string) (string, error) {
	cmd := exec.CommandContext(m.t.Context(), "./install.sh", tool)
	cmd.Env = append([]string{
		"PATH=" + m.path,
		"XDG_CACHE_HOME=" + m.cache,
		"KUBE_RELEASES=" + m.releases.URL + "/kube",
		"ETCD_RELEASES=" + m.releases.URL + "/etcd",
	}, env...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, &stderr)
	}
	return strings.TrimSuffix(string(stdout), "\n"), nil
}

// officialReleases has the real sites' layout. Each binary is a script that prints its name.
func officialReleases(t *testing.T) fstest.MapFS {
	program := func(name string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte("#!/bin/sh\necho " + name + "\n"), Mode: 0o755}
	}
	files := fstest.MapFS{}
	for _, name := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl"} {
		files[kubeFolder+name] = program(name)
		files[kubeFolder+name+".sha256"] = &fstest.MapFile{Data: fmt.Appendf(nil, "%x", sha256.Sum256(program(name).Data))}
	}
	var archive bytes.Buffer
	compressor := gzip.NewWriter(&archive)
	archiver := tar.NewWriter(compressor)
	must(t, errors.Join(archiver.AddFS(fstest.MapFS{etcdRelease + "/etcd": program("etcd")}), archiver.Close(), compressor.Close()))
	files[etcdArchive] = &fstest.MapFile{Data: archive.Bytes()}
	files[etcdFolder+"SHA256SUMS"] = &fstest.MapFile{Data: fmt.Appendf(nil,
		"%x  etcd-v3.5.21-linux-amd64.tar.gz\n%x  %s.tar.gz\n", sha256.Sum256(nil), sha256.Sum256(archive.Bytes()), etcdRelease)}
	return files
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantBinaries(t *testing.T, dir string) {
	t.Helper()
	for _, name := range []string{"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl"} {
		if output, err := exec.Command(filepath.Join(dir, name)).Output(); string(output) != name+"\n" {
			t.Errorf("%s printed %q: %v", name, output, err)
		}
	}
}

func wantFailure(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("want a failure that says %q, got: %v", phrase, err)
	}
}

func TestDownloadsOnce(t *testing.T) {
	m := newMachine(t, officialReleases(t))
	dir, err := m.install()
	must(t, err)
	wantBinaries(t, dir)

	m.releases.Close()
	dir, err = m.install()
	must(t, err)
	wantBinaries(t, dir)
}

func TestKeepsNothingOfABadDownload(t *testing.T) {
	other := &fstest.MapFile{Data: []byte("something else")}
	for name, test := range map[string]struct {
		spoil func(fstest.MapFS)
		want  string
	}{
		"changed binary":   {func(f fstest.MapFS) { f[kubeFolder+"kubectl"] = other }, "kubectl does not match"},
		"changed archive":  {func(f fstest.MapFS) { f[etcdArchive] = other }, ".tar.gz does not match"},
		"unlisted archive": {func(f fstest.MapFS) { f[etcdFolder+"SHA256SUMS"] = other }, ".tar.gz does not match"},
		"missing sum":      {func(f fstest.MapFS) { delete(f, kubeFolder+"kubectl.sha256") }, "cannot download"},
	} {
		t.Run(name, func(t *testing.T) {
			releases := officialReleases(t)
			test.spoil(releases)
			m := newMachine(t, releases)
			_, err := m.install()
			wantFailure(t, err, test.want)
			if left, _ := filepath.Glob(filepath.Join(m.cache, "volbridge", "*")); len(left) > 0 {
				t.Errorf("the cache keeps %q", left)
			}
		})
	}
}

func TestPrefersConda(t *testing.T) {
	m := newMachine(t, nil)
	m.addCommand("mamba", `echo chatter; while [ "$1" != --prefix ]; do shift; done; mkdir -p "$2/bin"; echo "$@" >"$2/bin/asked"`)
	dir, err := m.install("KUBE_VERSION=1.29.4")
	must(t, err)
	asked, err := os.ReadFile(filepath.Join(dir, "asked"))
	must(t, err)
	if want := "--override-channels --channel conda-forge kubernetes-server=1.29.4"; !strings.Contains(string(asked), want) {
		t.Errorf("mamba was given %q, want %q in it", asked, want)
	}
}

func TestDownloadsWhenCondaFails(t *testing.T) {
	m := newMachine(t, officialReleases(t))
	m.addCommand("conda", "exit 1")
	dir, err := m.install()
	must(t, err)
	wantBinaries(t, dir)
}

func TestKubeBinComesFirst(t *testing.T) {
	given, err := newMachine(t, officialReleases(t)).install()
	must(t, err)

	m := newMachine(t, officialReleases(t))
	if dir, err := m.install("KUBE_BIN=" + given); dir != given {
		t.Errorf("got %q (%v), want %q", dir, err, given)
	}
	_, err = m.install("KUBE_BIN=" + t.TempDir())
	wantFailure(t, err, "has no etcd")
}

func TestExplainsThatMacOSHasNoRelease(t *testing.T) {
	m := newMachine(t, officialReleases(t))
	m.addCommand("uname", "echo Darwin")
	_, err := m.install()
	wantFailure(t, err, "install micromamba, or set KUBE_BIN")
}

func TestExplainsThatSeaweedfsNeedsConda(t *testing.T) {
	_, err := newMachine(t, nil).installTool("seaweedfs")
	wantFailure(t, err, "conda-forge only: install micromamba")
}

func TestEachMajorHelmIsFixed(t *testing.T) {
	m := newMachine(t, nil)
	m.addCommand("micromamba", `mkdir -p "$5/bin" && echo "$9" >"$5/bin/helm"`)
	for _, major := range []string{"3", "4"} {
		dir, err := m.installTool("helm"+major, "HELM_VERSION=2.0.0")
		must(t, err)
		if asked, _ := os.ReadFile(filepath.Join(dir, "helm")); !strings.HasPrefix(string(asked), "kubernetes-helm="+major+".") {
			t.Errorf("helm%s installed %q", major, asked)
		}
	}
}
