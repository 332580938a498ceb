package lab

import (
	"errors"
	"net/http"
	"path"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// brokenLists is a resource that cannot be listed or watched, as when its conversion webhook is down.
type brokenLists struct {
	resource string
	hang     bool
}

// FailLists answers new lists and watches of the resource with 500, until MendLists.
func (p *Proxy) FailLists(resource string) { p.brokenLists.Store(&brokenLists{resource: resource}) }

// HangLists never answers the lists and watches of the resource that begin before MendLists.
func (p *Proxy) HangLists(resource string) {
	p.brokenLists.Store(&brokenLists{resource: resource, hang: true})
}

// MendLists undoes FailLists and HangLists.
func (p *Proxy) MendLists() { p.brokenLists.Store(nil) }

func (b *brokenLists) covers(request *http.Request) bool {
	return b != nil && request.Method == http.MethodGet && path.Base(request.URL.Path) == b.resource
}

func (b *brokenLists) serve(w http.ResponseWriter, request *http.Request) {
	if b.hang {
		<-request.Context().Done()
		return
	}
	writeStatus(w, apierrors.NewInternalError(errors.New("the conversion webhook for "+b.resource+" failed")))
}
