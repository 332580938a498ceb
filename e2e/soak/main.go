// Command soak plays a seeded tenant against the syncer under every fault that the lab has, and prints the figures.
package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/chaos"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const namespace = "shop"

func main() {
	binary := flag.String("volbridge", "bin/volbridge", "path of the volbridge binary")
	duration := flag.Duration("duration", 10*time.Minute, "time after which no new round begins")
	seed := flag.Uint64("seed", rand.Uint64N(1e9), "picks the tenant's actions and the order of the faults")
	binder := flag.Bool("binder", false, "run Kubernetes' volume binder in the tenant")
	only := flag.String("faults", "", "play only the faults that have this text in their names")
	flag.Parse()

	fmt.Printf("Soaking for %s with seed %d.\n", *duration, *seed)
	err := lab.RunWith(*binary, lab.TenantOptions{Binder: *binder}, func(ctx context.Context, syncer *lab.Syncer) error {
		if err := soak(ctx, syncer, *duration, *seed, *only); err != nil {
			return fmt.Errorf("%w\n\nThe syncer's log ends:\n%s", err, lab.LastLines(syncer.Log(), 40))
		}
		return nil
	})
	if err != nil {
		fmt.Fprintf(os.Stderr, "The soak with seed %d failed: %v\n", *seed, err)
		os.Exit(1)
	}
}

func soak(ctx context.Context, syncer *lab.Syncer, duration time.Duration, seed uint64, only string) error {
	workload := chaos.NewWorkload(syncer, namespace, seed)
	badAnswers, err := workload.BadAnswers()
	if err != nil {
		return err
	}
	hangs, err := workload.Hangs()
	if err != nil {
		return err
	}
	mistakes, err := workload.Mistakes(ctx)
	if err != nil {
		return err
	}
	underController, err := workload.UnderController(ctx)
	if err != nil {
		return err
	}
	if err := syncer.Tenant.Create(ctx, manifest.Namespace(namespace)); err != nil {
		return err
	}
	if err := syncer.Start(ctx, chaos.Settings); err != nil {
		return err
	}

	faults := slices.Concat(workload.Outages(), badAnswers, hangs, workload.Mutations(), workload.Losses(), workload.Regrets(), mistakes, underController)
	faults = slices.DeleteFunc(faults, func(f chaos.Fault) bool { return !strings.Contains(f.Name, only) })
	if len(faults) == 0 {
		return fmt.Errorf("no fault has %q in its name", only)
	}
	random := rand.New(rand.NewPCG(seed, 1))
	result := summary{settling: map[string][]time.Duration{}}
	start := time.Now()
	for round := 0; time.Since(start) < duration; round++ {
		// Every fault has its turn before any has another.
		if round%len(faults) == 0 {
			random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
		}
		fault := faults[round%len(faults)]
		fmt.Printf("%7s  %s\n", time.Since(start).Round(time.Second), fault.Name)
		took, err := workload.Round(ctx, fault)
		if err != nil {
			return fmt.Errorf("round %d, %s: %w", round+1, fault.Name, err)
		}
		result.settling[fault.Name] = append(result.settling[fault.Name], took)
	}
	result.elapsed = time.Since(start)
	if err := syncer.Stop(ctx); err != nil {
		return err
	}
	return result.print(os.Stdout, workload)
}
