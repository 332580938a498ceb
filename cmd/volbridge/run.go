package main

import (
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/volbridge/volbridge/syncer"
)

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Sync claims, volumes and classes between a virtual cluster and its host",
		Args:  cobra.NoArgs,
	}
	flags := addClusterFlags(cmd)
	healthAddr := cmd.Flags().String("health-addr", "", "`address` that serves /healthz and /readyz, such as :8081 (default: none)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		options, notes, err := flags.syncerOptions(cmd, true)
		if err != nil {
			return err
		}
		options.Log = newLogger(cmd.ErrOrStderr(), slog.LevelInfo)
		for _, note := range notes {
			options.Log.Info(note)
		}
		var ready atomic.Bool
		if *healthAddr != "" {
			stop, err := serve(*healthAddr, healthHandler(&ready))
			if err != nil {
				return fmt.Errorf("--health-addr: %w", err)
			}
			defer stop()
		}
		return syncer.Run(cmd.Context(), syncer.RunOptions{Options: options, Ready: func() { ready.Store(true) }})
	}
	return cmd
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
