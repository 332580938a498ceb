package cluster

import (
	"context"
	"math"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/clock"
)

// backoffLifetime is how often the pauses start again from the shortest, so that an old outage does not slow the next recovery.
const backoffLifetime = 30 * time.Second

// Retry calls attempt again and again, with pauses that double from shortest to longest. It returns the first error of
// attempt, or nil once ctx has ended.
func Retry(ctx context.Context, shortest, longest time.Duration, attempt func(context.Context) error) error {
	backoff := wait.Backoff{Duration: shortest, Cap: longest, Factor: 2, Jitter: 0.2, Steps: math.MaxInt}
	err := backoff.DelayWithReset(clock.RealClock{}, backoffLifetime).Until(ctx, true, true, func(ctx context.Context) (bool, error) {
		return false, attempt(ctx)
	})
	if ctx.Err() != nil {
		return nil //nolint:nilerr // The error is only that of being stopped.
	}
	return err
}
