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
func (a *API) ask(ctx context.Context, request func(context.Context) error) error {
	if a.hung != nil && a.hung.Load() {
		return errHung
	}
	limited, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	err := request(limited)
	if err != nil && errors.Is(limited.Err(), context.DeadlineExceeded) && a.hung != nil && a.hung.CompareAndSwap(false, true) {
		go a.awaitAnswer(ctx)
	}
	return err
}

func (a *API) awaitAnswer(ctx context.Context) {
	defer a.hung.Store(false)
	_ = wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) { // It fails only when ctx ends.
		_, err := a.Minor(ctx)
		return err == nil, nil
	})
}
