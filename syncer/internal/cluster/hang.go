package cluster

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

var errHung = errors.New("its API server does not answer")

// ask makes one request for a worker. Once a request has run out of time, the others fail at once until the server
// answers again. Each worker would otherwise wait out its own, and the claims behind them would hear nothing.
func (c *Clusters) ask(ctx context.Context, api *API, request func(context.Context) error) error {
	hung := &c.hung[api.Side]
	if hung.Load() {
		return errHung
	}
	limited, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	err := request(limited)
	if err != nil && errors.Is(limited.Err(), context.DeadlineExceeded) && hung.CompareAndSwap(false, true) {
		go func() {
			defer hung.Store(false)
			_ = wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) { // It fails only when ctx ends.
				_, err := api.Minor(ctx)
				return err == nil, nil
			})
		}()
	}
	return err
}
