package lab

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"
)

// Eventually repeats check until it passes. When time runs out, the error says what check last complained of.
func Eventually(ctx context.Context, timeout time.Duration, check func(context.Context) error) error {
	const firstPause, usualPause, longestPause = 30 * time.Millisecond, 250 * time.Millisecond, 2 * time.Second
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var complaint error
	for pause := firstPause; ; {
		checked := time.Now()
		err := check(ctx)
		if err == nil {
			return nil
		}
		// A request that the deadline cut short says nothing about the condition.
		if complaint == nil || ctx.Err() == nil {
			complaint = err
		}
		// A costly check, such as one that runs a command, must leave CPU to what it waits for.
		nextPause := min(2*pause, max(usualPause, 3*time.Since(checked)), longestPause)
		select {
		case <-ctx.Done():
			return fmt.Errorf("after %s: %w", time.Since(start).Round(time.Second), complaint)
		case <-time.After(pause):
			pause = nextPause
		}
	}
}

// answersOK returns a check that url answers 200.
func answersOK(client *http.Client, url string) func(context.Context) error {
	return func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return err
		}
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s answers %s: %s", url, response.Status, body)
		}
		return err
	}
}
