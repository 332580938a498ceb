package main

import (
	"fmt"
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
)

// daemon is the log, the probes and the metrics of a command that runs until it is stopped.
type daemon struct {
	healthAddr, metricsAddr, logFormat string

	log *slog.Logger
	// metrics is nil unless they are served.
	metrics prometheus.Registerer
	isReady atomic.Bool
	servers []*http.Server
}

func addDaemonFlags(cmd *cobra.Command) *daemon {
	d, flags := &daemon{}, cmd.Flags()
	flags.StringVar(&d.healthAddr, "health-addr", "", "`address` that serves /healthz and /readyz, such as :8081 (default: none)")
	flags.StringVar(&d.metricsAddr, "metrics-addr", "", "`address` that serves Prometheus metrics at /metrics, such as :8080 (default: none)")
	flags.StringVar(&d.logFormat, "log-format", "text", "`format` of the log: text or json")
	return d
}

// start must be followed by stop, even if it fails.
func (d *daemon) start(cmd *cobra.Command) error {
	switch d.logFormat {
	case "text":
		d.log = newLogger(cmd.ErrOrStderr(), slog.LevelInfo)
	case "json":
		d.log = loggerOf(slog.NewJSONHandler(cmd.ErrOrStderr(), nil))
	default:
		return usageErrorf("unknown log format %q: want text or json", d.logFormat)
	}
	d.log.Info("starting", "version", buildVersion())
	if d.healthAddr != "" {
		if err := d.serve(d.healthAddr, d.healthHandler()); err != nil {
			return fmt.Errorf("--health-addr: %w", err)
		}
	}
	if d.metricsAddr != "" {
		registry, mux := newRegistry(), http.NewServeMux()
		mux.Handle("/metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
		if err := d.serve(d.metricsAddr, mux); err != nil {
			return fmt.Errorf("--metrics-addr: %w", err)
		}
		d.metrics = registry
	}
	return nil
}

func (d *daemon) stop() {
	for _, server := range d.servers {
		_ = server.Close() // The process is ending.
	}
}

func (d *daemon) ready() { d.isReady.Store(true) }

// instance goes by the addresses that we listen on. While a process of this machine or pod lives, no other can have them.
func (d *daemon) instance(more ...string) string {
	fixed := slices.DeleteFunc(append([]string{d.healthAddr, d.metricsAddr}, more...), func(address string) bool { return address == "" || strings.HasSuffix(address, ":0") })
	hostname, err := os.Hostname()
	if err != nil || len(fixed) == 0 {
		return ""
	}
	return hostname + " " + strings.Join(fixed, " ")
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

func (d *daemon) healthHandler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("/readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !d.isReady.Load() {
			http.Error(w, "the clusters have not been read yet", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return mux
}

func (d *daemon) serve(addr string, handler http.Handler) error {
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	d.servers = append(d.servers, server)
	// Serve fails only once the listener is closed.
	go func() { _ = server.Serve(listener) }()
	return nil
}
