package main

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/syncer"
)

func newRunCommand() *cobra.Command {
	var (
		run                                syncer.RunOptions
		healthAddr, metricsAddr, logFormat string
	)
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Sync PVCs, PVs, StorageClasses and snapshots between a virtual cluster and its host",
		Args:  cobra.NoArgs,
	}
	clusters := addClusterFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&healthAddr, "health-addr", "", "`address` that serves /healthz and /readyz, such as :8081 (default: none)")
	flags.StringVar(&metricsAddr, "metrics-addr", "", "`address` that serves Prometheus metrics at /metrics, such as :8080 (default: none)")
	flags.StringVar(&run.AdmissionAddress, "admission-addr", "", "for a vCluster, which deletes the PVs that volbridge does not label at admission: the webhook's `address`, as the virtual cluster's API server reaches it (default: no admission objects)")
	flags.BoolVar(&run.LeaderElect, "leader-elect", false, "for one of several replicas: wait in turn for the Lease volbridge-NAME in the host namespace")
	flags.BoolVar(&clusters.sidecar, "sidecar", false, "stay up and ready if the settings are not valid, so as not to take the pod down: sync nothing, and say why")
	flags.StringVar(&logFormat, "log-format", "text", "`format` of the log: text or json")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		loaded, err := clusters.load(cmd)
		if err != nil {
			return err
		}
		options, err := loaded.forRun()
		if err != nil {
			return err
		}
		if options.Log, err = newRunLogger(cmd.ErrOrStderr(), logFormat); err != nil {
			return err
		}
		options.Log.Info("starting", "version", buildVersion())
		for _, note := range loaded.Notes {
			options.Log.Info(note)
		}
		var ready atomic.Bool
		run.Options, run.SettingsFault, run.Ready = options, clusters.settingsFault, func() { ready.Store(true) }
		run.Version, run.Instance = buildVersion(), instanceName(healthAddr, metricsAddr, run.AdmissionAddress)
		if run.TenantSecret = loaded.VirtualSecret; clusters.sidecar {
			run.TenantSecret = cmp.Or(run.TenantSecret, "vc-"+options.Name)
		}
		if healthAddr != "" {
			stop, err := serve(healthAddr, healthHandler(&ready))
			if err != nil {
				return fmt.Errorf("--health-addr: %w", err)
			}
			defer stop()
		}
		if metricsAddr != "" {
			registry := newRegistry()
			run.Metrics = registry
			stop, err := serve(metricsAddr, metricsHandler(registry))
			if err != nil {
				return fmt.Errorf("--metrics-addr: %w", err)
			}
			defer stop()
		}
		shrinkFootprint()
		return syncer.Run(cmd.Context(), run)
	}
	return cmd
}

// instanceName goes by the addresses that we listen on. While a process of this machine or pod lives, no other can have them.
func instanceName(addresses ...string) string {
	fixed := slices.DeleteFunc(addresses, func(address string) bool { return address == "" || strings.HasSuffix(address, ":0") })
	hostname, err := os.Hostname()
	if err != nil || len(fixed) == 0 {
		return ""
	}
	return hostname + " " + strings.Join(fixed, " ")
}

func newRunLogger(w io.Writer, format string) (*slog.Logger, error) {
	switch format {
	case "text":
		return newLogger(w, slog.LevelInfo), nil
	case "json":
		return loggerOf(slog.NewJSONHandler(w, nil)), nil
	}
	return nil, usageErrorf("unknown log format %q: want text or json", format)
}

func newRegistry() *prometheus.Registry {
	build := prometheus.NewGauge(prometheus.GaugeOpts{
		Name: "volbridge_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": buildVersion()},
	})
	build.Set(1)
	registry := prometheus.NewRegistry()
	registry.MustRegister(build, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return registry
}

func metricsHandler(registry *prometheus.Registry) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	return mux
}

func healthHandler(ready *atomic.Bool) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("/readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !ready.Load() {
			http.Error(w, "the clusters have not been read yet", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return mux
}

func serve(addr string, handler http.Handler) (stop func(), err error) {
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	// Serve fails only once the listener is closed.
	go func() { _ = server.Serve(listener) }()
	return func() { _ = server.Close() }, nil
}
