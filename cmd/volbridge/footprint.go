package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// shrinkFootprint fits Go's runtime to a process that runs once for each tenant, and mostly waits for a server.
// The runtime's own variables win. docs/performance.md has the figures.
func shrinkFootprint() {
	// With no CPU limit, Go would spread over every core of the node, and spend its time waking threads.
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(70)
	}
}
