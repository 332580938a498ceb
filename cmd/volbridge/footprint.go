package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// How far the heap may grow between collections, in percent. The host controller's is large, and mostly bytes that
// the collector need not look into.
const syncerHeapGrowth, hostHeapGrowth = 70, 30

// shrinkFootprint fits Go's runtime to a process that mostly waits for a server.
// The runtime's own variables win. docs/performance.md has the figures.
func shrinkFootprint(heapGrowth int) {
	// With no CPU limit, Go would spread over every core of the node, and spend its time waking threads.
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(heapGrowth)
	}
}
