// Playground keeps a host, a tenant and the syncer running until Ctrl-C.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"text/template"
	"time"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const guide = `
  tenant kubeconfig  {{.Tenant.Admin.Kubeconfig}}
  host kubeconfig    {{.Host.Admin.Kubeconfig}}
  disks              {{.Host.Disks.Dir}}
  syncer log         {{.LogPath}}

In another terminal, in this folder:

  tenant() { '{{.Kubectl}}' --kubeconfig '{{.Tenant.Admin.Kubeconfig}}' "$@"; }
  host() { '{{.Kubectl}}' --kubeconfig '{{.Host.Admin.Kubeconfig}}' -n {{.HostNamespace}} "$@"; }

1. Get a disk from the host, and grow it.

  tenant apply -f e2e/playground/claim.yaml
  tenant get pvc,pv; host get pvc,pv
  tenant patch pvc data -p '{"spec":{"resources":{"requests":{"storage":"2Gi"}}}}'

2. Bring a class and a volume of your own.

  tenant apply -f e2e/playground/static.yaml
  tenant get sc,pv,pvc; host get sc,pv,pvc

3. Play the scheduler, pick a bad node, and read why the claim waits.

  tenant apply -f e2e/playground/local.yaml
  tenant annotate pvc cache {{.SelectedNode}}={{.BadNode}}
  tenant describe pvc cache
  {{.Binary}} explain --kubeconfig '{{.Tenant.Admin.Kubeconfig}}'
  tenant annotate pvc cache --overwrite {{.SelectedNode}}=node-b

Ctrl-C stops everything and removes its files.
`

func main() {
	binary := flag.String("volbridge", "bin/volbridge", "the binary to run")
	flag.Parse()
	fmt.Println("Starting a host, a tenant and volbridge...")
	if err := lab.Run(*binary, play); err != nil {
		fmt.Fprintln(os.Stderr, "playground:", err)
		os.Exit(1)
	}
}

func play(ctx context.Context, syncer *lab.Syncer) error {
	if err := syncer.Start(ctx, manifest.VolumeSyncSettings); err != nil {
		return err
	}
	err := template.Must(template.New("guide").Parse(guide)).Execute(os.Stdout, struct {
		*lab.Syncer
		Kubectl, SelectedNode, BadNode string
	}{syncer, findKubectl(), manifest.SelectedNodeAnnotation, provisioner.NodeWithoutPath})
	for err == nil {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(time.Second):
			err = syncer.Check()
		}
	}
	return err
}

// findKubectl prefers the one that came with the control planes.
func findKubectl() string {
	path := filepath.Join(os.Getenv(lab.BinDirVariable), "kubectl")
	if _, err := os.Stat(path); err != nil {
		return "kubectl"
	}
	return path
}
