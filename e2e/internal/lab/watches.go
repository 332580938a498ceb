package lab

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"path"
	"sync/atomic"
)

// watchGroup is the watches that were opened through a proxy since it last stalled or ended any.
type watchGroup struct {
	stalled  atomic.Bool
	lifetime context.Context
	end      context.CancelFunc
}

func newWatchGroup() *watchGroup {
	group := &watchGroup{}
	group.lifetime, group.end = context.WithCancel(context.Background())
	return group
}

// StallWatches makes the open watches bring nothing more: no event, no bookmark and no end. New ones work.
func (p *Proxy) StallWatches() { p.watches.Swap(newWatchGroup()).stalled.Store(true) }

// EndWatches ends the open watches without an error, before their time.
func (p *Proxy) EndWatches() { p.watches.Swap(newWatchGroup()).end() }

// AgeNextWatch makes the next watch of the resource begin at the datastore's first version.
// After [Plane.Compact], the API server answers it as it does a watch that resumes after a long quiet.
func (p *Proxy) AgeNextWatch(resource string) { p.toAge.Store(&resource) }

func (p *Proxy) ageWatch(target *url.URL) {
	query, resource := target.Query(), p.toAge.Load()
	if resource != nil && query.Has("watch") && path.Base(target.Path) == *resource && p.toAge.CompareAndSwap(resource, nil) {
		query.Set("resourceVersion", "1")
		target.RawQuery = query.Encode()
		p.spoiled.Add(1)
	}
}

func (p *Proxy) addToWatchGroup(response *http.Response) {
	if !response.Request.URL.Query().Has("watch") {
		return
	}
	body, group := response.Body, p.watches.Load()
	leave := context.AfterFunc(group.lifetime, func() { _ = body.Close() })
	response.Body = groupedWatch{body: body, group: group, leave: leave, request: response.Request}
}

type groupedWatch struct {
	body    io.ReadCloser
	group   *watchGroup
	leave   func() bool
	request *http.Request
}

func (w groupedWatch) Read(buffer []byte) (int, error) {
	n, err := w.body.Read(buffer)
	switch {
	case w.group.stalled.Load():
		<-w.request.Context().Done()
		return 0, w.request.Context().Err()
	case err != nil && w.group.lifetime.Err() != nil:
		return n, io.EOF
	}
	return n, err
}

func (w groupedWatch) Close() error {
	w.leave()
	return w.body.Close()
}
