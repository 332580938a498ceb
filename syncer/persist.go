package syncer

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
)

const reconnectDelay = time.Second

// persistence makes one attempt after another, and keeps a failure that repeats to one line of the log.
type persistence struct {
	log *slog.Logger
	// outage says what does not happen while the attempts fail.
	outage     string
	lastLogged string
}

// run returns once ctx has ended, or with a failure that no new attempt can mend. failed is told of any other.
func (p *persistence) run(ctx context.Context, attempt func(context.Context) error, failed func(error)) (fatal error) {
	delay := reconnectDelay
	_ = wait.DelayFunc(func() time.Duration { return delay }).Until(ctx, true, true, func(ctx context.Context) (bool, error) { // It fails only when ctx ends.
		err, level := attempt(ctx), slog.LevelWarn
		switch delay = reconnectDelay; {
		case ctx.Err() != nil:
			return true, ctx.Err()
		case errors.Is(err, cluster.ErrOwnTenant):
			fatal = err
			return true, nil
		case errors.Is(err, errPaused):
			delay, level = pausedDelay, slog.LevelInfo
		}
		if err.Error() != p.lastLogged {
			p.lastLogged = err.Error()
			p.log.Log(ctx, level, p.outage+"; trying again", "error", err)
		}
		failed(err)
		return false, nil
	})
	return fatal
}

// succeeded has the next failure logged, even if it is the same as the last.
func (p *persistence) succeeded() { p.lastLogged = "" }
