// Demo plays short stories on a real host and tenant, and exits 0 only if each held.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const namespace = "shop"

// story is played on what the stories before it have left.
type story struct {
	title string
	steps func(*stage) []step
}

func stories() []story {
	return []story{
		{"A claim gets a disk from the host, and gives it back", dynamicClaim},
		{"The tenant brings its own class and volume", staticVolume},
		{"The host's provisioner fails, and the tenant reads why", failingNode},
		{"A claim grows, and keeps its files", growingClaim},
		{"Values for the wrong vCluster release are caught, converted and used", wrongLayout},
		{"The tenant's datastore is lost, and no data is", lostDatastore},
		{"A PVC is deleted by mistake, and comes back with its data", undeletedClaim},
		{"A PVC gets another name and namespace, and no byte is copied", movedClaim},
		{"The whole virtual cluster is deleted, and comes back with its data", deletedVirtualCluster},
	}
}

func main() {
	binary := flag.String("volbridge", "bin/volbridge", "the binary to run")
	flag.Parse()
	fmt.Println("Starting two real control planes, a host and a tenant, and volbridge between them...")
	if err := lab.Run(*binary, play); err != nil {
		fmt.Fprintln(os.Stderr, "\ndemo:", err)
		os.Exit(1)
	}
	fmt.Printf("\nAll %d stories held.\n", len(stories()))
}

func play(ctx context.Context, syncer *lab.Syncer) error {
	if err := errors.Join(syncer.Tenant.Create(ctx, manifest.Namespace(namespace)), syncer.Start(ctx, "")); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "volbridge-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	stage := &stage{Syncer: syncer, out: os.Stdout, dir: dir}
	for i, story := range stories() {
		fmt.Fprintf(stage.out, "\n%d. %s\n", i+1, story.title)
		for _, step := range story.steps(stage) {
			if err := step(ctx); err != nil {
				return fmt.Errorf("story %d did not hold: %w\n\nThe syncer's log:\n%s", i+1, err, lab.LastLines(syncer.Log(), 20))
			}
		}
	}
	return errors.Join(syncer.Stop(ctx), syncer.Check())
}
