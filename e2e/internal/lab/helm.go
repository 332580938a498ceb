package lab

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// HelmInstall installs a chart into a namespace that exists. No pod of it runs.
func (p *Plane) HelmInstall(ctx context.Context, chart, namespace, release, values string) error {
	binDir := os.Getenv("HELM_BIN")
	if binDir == "" {
		return errors.New("HELM_BIN is not set: go through make, or run: export HELM_BIN=$(e2e/tools/install.sh helm)")
	}
	home, err := os.MkdirTemp(p.dir, "helm-")
	if err != nil {
		return err
	}
	cmd := serverCommand(filepath.Join(binDir, "helm"), "install", release, chart,
		"--kubeconfig", p.Admin.Kubeconfig, "--namespace", namespace, "--values", "-")
	cmd.Env, cmd.Stdin = []string{"HOME=" + home}, strings.NewReader(values)
	helm, err := p.lab.startProcess(cmd, filepath.Join(home, "output"))
	if err != nil {
		return err
	}
	return helm.wait(ctx)
}
