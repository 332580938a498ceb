package lab

import (
	"io"
	"net/http"
	"path"
)

// hold keeps back what the watches of one resource bring.
type hold struct {
	resource string
	ended    chan struct{}
}

// HoldWatch makes the user's view of one resource lag behind the others, until resume is called.
func (p *Proxy) HoldWatch(resource string) (resume func()) {
	h := &hold{resource: resource, ended: make(chan struct{})}
	p.hold.Store(h)
	return func() { close(h.ended) }
}

func (p *Proxy) makeHoldable(response *http.Response) {
	if response.Request.URL.Query().Has("watch") {
		response.Body = holdableWatch{ReadCloser: response.Body, proxy: p, request: response.Request}
	}
}

type holdableWatch struct {
	io.ReadCloser
	proxy   *Proxy
	request *http.Request
}

func (w holdableWatch) Read(buffer []byte) (int, error) {
	n, err := w.ReadCloser.Read(buffer)
	if h := w.proxy.hold.Load(); h != nil && h.resource == path.Base(w.request.URL.Path) {
		select {
		case <-h.ended:
		case <-w.request.Context().Done():
		}
	}
	return n, err
}
