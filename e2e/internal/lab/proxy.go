package lab

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	mathrand "math/rand/v2"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Mischief is what a [Proxy] does to requests.
type Mischief int32

const (
	// PassThrough does nothing.
	PassThrough Mischief = iota
	// DropReplies lets every write happen, and breaks off its reply.
	DropReplies
	// Throttle answers one request in four with 429: at random, as a fixed period could hit the same step of every retry.
	// Half of those lack Retry-After, and so get past client-go's own retries.
	Throttle
	// RefuseToken answers every new request with 401. Open watches go on.
	RefuseToken
)

// Proxy stands between one user and an API server.
type Proxy struct {
	// Identity is the same user, through the proxy.
	Identity Identity

	token       string
	forward     *httputil.ReverseProxy
	mischief    atomic.Int32
	spoiled     atomic.Int64
	waking      atomic.Int64
	hold        atomic.Pointer[hold]
	watches     atomic.Pointer[watchGroup]
	toAge       atomic.Pointer[string]
	onWrite     atomic.Pointer[func()]
	brokenLists atomic.Pointer[brokenLists]
}

// StartProxy serves the plane's API to the user at another loopback address, until the lab ends.
func (p *Plane) StartProxy(user Identity) (*Proxy, error) {
	config, err := user.RESTConfig()
	if err != nil {
		return nil, err
	}
	transport, transportErr := rest.TransportFor(config)
	target, targetErr := url.Parse(config.Host)
	if err := errors.Join(transportErr, targetErr); err != nil {
		return nil, err
	}

	proxy := &Proxy{token: rand.Text()}
	proxy.watches.Store(newWatchGroup())
	proxy.forward = &httputil.ReverseProxy{
		Transport: transport,
		Rewrite: func(request *httputil.ProxyRequest) {
			request.SetURL(target)
			proxy.ageWatch(request.Out.URL)
			request.Out.Header.Del("Authorization")
		},
		ModifyResponse: func(response *http.Response) error {
			proxy.addToWatchGroup(response)
			proxy.makeHoldable(response)
			return proxy.dropReply(response)
		},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
		ErrorLog:     silentLog(),
	}
	_, address, err := p.serve(http.HandlerFunc(proxy.serve))
	if err != nil {
		return nil, err
	}

	proxy.Identity = Identity{User: user.User, Kubeconfig: user.Kubeconfig + ".proxied"}
	return proxy, p.writeKubeconfigFor(proxy.Identity, address, &clientcmdapi.AuthInfo{Token: proxy.token})
}

// ProxyHost has the syncer reach its host through a proxy, from its next start.
func (s *Syncer) ProxyHost() (*Proxy, error) { return s.Host.interpose(&s.HostIdentity) }

// ProxyTenant is ProxyHost for the tenant.
func (s *Syncer) ProxyTenant() (*Proxy, error) { return s.Tenant.interpose(&s.TenantIdentity) }

func (p *Plane) interpose(user *Identity) (*Proxy, error) {
	proxy, err := p.StartProxy(*user)
	if err == nil {
		*user = proxy.Identity
	}
	return proxy, err
}

// Do sets what happens to requests from now on.
func (p *Proxy) Do(mischief Mischief) { p.mischief.Store(int32(mischief)) }

// OnWrite has a function called after each write that the server takes, before the client hears of it.
func (p *Proxy) OnWrite(call func()) { p.onWrite.Store(&call) }

// Spoiled counts the requests that were dropped, throttled, broken or aged.
func (p *Proxy) Spoiled() int64 { return p.spoiled.Load() }

// Waking counts the requests that a vCluster would take for activity, and so not go to sleep.
func (p *Proxy) Waking() int64 { return p.waking.Load() }

func (p *Proxy) does(mischief Mischief) bool { return Mischief(p.mischief.Load()) == mischief }

func (p *Proxy) serve(w http.ResponseWriter, request *http.Request) {
	if request.Header.Get("X-Sleep-Mode-Ignore") != "true" {
		p.waking.Add(1)
	}
	switch broken := p.brokenLists.Load(); {
	case request.Header.Get("Authorization") != "Bearer "+p.token:
		http.Error(w, "this proxy serves one user", http.StatusUnauthorized)
	case p.does(RefuseToken):
		writeStatus(w, apierrors.NewUnauthorized("Unauthorized"))
	case broken.covers(request):
		p.spoiled.Add(1)
		broken.serve(w, request)
	case p.does(Throttle) && mathrand.N(4) == 0:
		if p.spoiled.Add(1)%2 == 0 {
			w.Header().Set("Retry-After", "1")
		}
		http.Error(w, "Too many requests, please try again later.", http.StatusTooManyRequests)
	default:
		p.forward.ServeHTTP(w, request)
	}
}

func (p *Proxy) dropReply(response *http.Response) error {
	isWrite := response.Request.Method != http.MethodGet && !response.Request.URL.Query().Has("dryRun")
	if !isWrite || response.StatusCode >= http.StatusMultipleChoices {
		return nil
	}
	if call := p.onWrite.Load(); call != nil && !strings.HasSuffix(response.Request.URL.Path, "reviews") {
		(*call)()
	}
	if !p.does(DropReplies) {
		return nil
	}
	p.spoiled.Add(1)
	return errors.New("the reply is dropped")
}

// writeStatus answers with an error as an API server does.
func writeStatus(w http.ResponseWriter, err *apierrors.StatusError) {
	status := err.Status()
	status.APIVersion, status.Kind = "v1", "Status"
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(status.Code))
	_ = json.NewEncoder(w).Encode(status) // It fails only if the client has gone.
}
