package election

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"
)

func TestFenceSendsNothingAfterTheDeadline(t *testing.T) {
	t.Run("a replica", func(t *testing.T) { checkFence(t, &Term{candidate: &Candidate{}}) })
	t.Run("alone", func(t *testing.T) { checkFence(t, &Term{candidate: &Candidate{alone: true}}) })
}

func checkFence(t *testing.T, term *Term) {
	var received atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { received.Add(1) }))
	defer server.Close()
	client, err := rest.HTTPClientFor(term.Fence(&rest.Config{Host: server.URL}))
	if err != nil {
		t.Fatal(err)
	}
	// The second request would use the first one's connection, and the third a new one.
	for _, left := range []time.Duration{time.Hour, -time.Millisecond, -time.Millisecond} {
		term.deadline.Store(new(time.Now().Add(left)))
		response, err := client.Post(server.URL, "", nil)
		if err == nil {
			err = response.Body.Close()
		}
		if (err == nil) != (left > 0) || received.Load() != 1 {
			t.Errorf("with %s left: error %v, and the server has had %d requests", left, err, received.Load())
		}
	}
}
