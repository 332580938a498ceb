package lab

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
)

// StartPrometheus runs a Prometheus that scrapes one address every second, until stop is called. It returns its URL.
func (l *Lab) StartPrometheus(ctx context.Context, target string) (url string, stop func(), err error) {
	binDir := os.Getenv("PROMETHEUS_BIN")
	if binDir == "" {
		return "", nil, errors.New("PROMETHEUS_BIN is not set: go through make, or run: export PROMETHEUS_BIN=$(e2e/tools/install.sh prometheus)")
	}
	dir, dirErr := os.MkdirTemp(l.dir, "prometheus-")
	address, addressErr := l.FreeAddress()
	config := filepath.Join(dir, "config.yaml")
	text := fmt.Sprintf("{global: {scrape_interval: 1s}, scrape_configs: [{job_name: volbridge, static_configs: [{targets: [%q]}]}]}", target)
	if err := errors.Join(dirErr, addressErr, os.WriteFile(config, []byte(text), 0o600)); err != nil {
		return "", nil, err
	}
	cmd := serverCommand(filepath.Join(binDir, "prometheus"), "--config.file="+config, "--storage.tsdb.path="+filepath.Join(dir, "data"), "--web.listen-address="+address)
	server, err := l.startProcess(cmd, filepath.Join(dir, "log"))
	if err != nil {
		return "", nil, err
	}
	url = "http://" + address
	return url, server.kill, server.awaitReady(ctx, answersOK(http.DefaultClient, url+"/-/ready"))
}
