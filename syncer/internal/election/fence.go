package election

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"k8s.io/client-go/rest"
)

// Fence returns a configuration under which no write starts once the deadline has passed.
//
// A process that wakes from a pause runs on before any timer has ended its context. So the check is made at the last
// moment, for each write to the socket. A syncer that is alone goes on reading, and so keeps its watches.
func (t *Term) Fence(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	if t.candidate.alone {
		config.Wrap(func(next http.RoundTripper) http.RoundTripper { return fencedWrites{next, t} })
		return config
	}
	dial := config.Dial
	if dial == nil {
		dial = (&net.Dialer{Timeout: 30 * time.Second, KeepAlive: 30 * time.Second}).DialContext
	}
	config.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return fencedConn{conn, t}, nil
	}
	return config
}

type fencedConn struct {
	net.Conn
	term *Term
}

func (c fencedConn) Write(data []byte) (int, error) {
	if c.term.expired() {
		return 0, errors.Join(ErrExpired, c.Close())
	}
	return c.Conn.Write(data)
}

type fencedWrites struct {
	next http.RoundTripper
	term *Term
}

func (f fencedWrites) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet && f.term.expired() {
		return nil, ErrExpired
	}
	return f.next.RoundTrip(request)
}
