package main

import (
	"context"
	"errors"
)

var errInterrupted = errors.New("interrupted")

// untilInterrupted lets a signal end a read that takes no context, such as one from a terminal.
// The read is left behind, so it must change nothing.
func untilInterrupted[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var value T
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		value, err = read()
	}()
	select {
	case <-done:
		return value, err
	case <-ctx.Done():
		var none T
		return none, errInterrupted
	}
}
