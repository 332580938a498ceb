package crds

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "copy the CRDs from the client module")

func TestCRDsAreTheModules(t *testing.T) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/kubernetes-csi/external-snapshotter/client/v8").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, resource := range []string{"volumesnapshots", "volumesnapshotcontents", "volumesnapshotclasses"} {
		name := "snapshot.storage.k8s.io_" + resource + ".yaml"
		want, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "config", "crd", name))
		if err != nil {
			t.Fatal(err)
		}
		if *update {
			if err := os.WriteFile(name, want, 0o644); err != nil {
				t.Fatal(err)
			}
		} else if !bytes.Equal(Manifest(resource)(), want) {
			t.Errorf("%s is not the module's: run go generate ./syncer/internal/kinds/crds", name)
		}
	}
}
