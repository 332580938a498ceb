package e2e

import (
	"flag"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/semaphore"
)

// The room that a test takes. One on a shared tenant brings no processes, so two of them fit in the place of another.
const (
	sharedRoom  = 1
	privateRoom = 2
)

// longestTest takes a third of the time of them all, so it must not come last.
const longestTest = "TestOptionalKinds"

// turns decides which tests run at once, in place of go test. Those with planes of their own go first. Their planes
// then become the shared tenants, so that fewer are started and fewer stand idle, and the short tests come last.
type turns struct {
	room *semaphore.Weighted
	// holders has the name of each test whose turn it is.
	holders sync.Map
}

// takeOverParallelism reads -parallel as the number of private tests at once, and lifts go test's own limit.
func takeOverParallelism() (*turns, error) {
	const name = "test.parallel"
	flag.Parse()
	width, err := strconv.ParseInt(flag.Lookup(name).Value.String(), 10, 64)
	if err != nil {
		return nil, err
	}
	return &turns{room: semaphore.NewWeighted(max(width, 1) * privateRoom)}, flag.Set(name, "10000")
}

// await returns when it is the test's turn, which lasts until it ends and serves its subtests too.
func (q *turns) await(t *testing.T, room int64) {
	t.Helper()
	if q.covers(t.Name()) {
		return
	}
	// All parallel tests set off together, so this puts the longest first and the shared ones last. Only speed depends on it.
	switch {
	case room == sharedRoom:
		time.Sleep(time.Second)
	case t.Name() != longestTest:
		time.Sleep(100 * time.Millisecond)
	}
	checker{t}.must(q.room.Acquire(t.Context(), room))
	q.holders.Store(t.Name(), true)
	began := time.Now()
	t.Cleanup(func() {
		t.Logf("its turn took %s", time.Since(began).Round(time.Second/10))
		q.holders.Delete(t.Name())
		q.room.Release(room)
	})
}

func (q *turns) covers(test string) (covered bool) {
	q.holders.Range(func(holder, _ any) bool {
		covered = strings.HasPrefix(test+"/", holder.(string)+"/")
		return !covered
	})
	return covered
}
