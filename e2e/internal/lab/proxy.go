package lab

import (
	"crypto/rand"
	"crypto/tls"
	"errors"
	"io"
	"log"
	mathrand "math/rand/v2"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"time"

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
)

// Proxy stands between one user and an API server.
type Proxy struct {
	// Identity is the same user, through the proxy.
	Identity Identity

	token    string
	forward  *httputil.ReverseProxy
	mischief atomic.Int32
	spoiled  atomic.Int64
	hold     atomic.Pointer[hold]
}

// StartProxy serves the plane's API to the user at another loopback address, until the lab ends.
func (p *Plane) StartProxy(user Identity) (*Proxy, error) {
	config, err := user.RESTConfig()
	if err != nil {
		return nil, err
	}
	transport, transportErr := rest.TransportFor(config)
	target, targetErr := url.Parse(config.Host)
	certificate, certificateErr := tls.LoadX509KeyPair(p.path(serverCertFile), p.path(serverKeyFile))
	if err := errors.Join(transportErr, targetErr, certificateErr); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(loopback, "0"))
	if err != nil {
		return nil, err
	}

	silent := log.New(io.Discard, "", 0)
	proxy := &Proxy{token: rand.Text()}
	proxy.forward = &httputil.ReverseProxy{
		Transport: transport,
		Rewrite: func(request *httputil.ProxyRequest) {
			request.SetURL(target)
			request.Out.Header.Del("Authorization")
		},
		ModifyResponse: func(response *http.Response) error {
			proxy.makeHoldable(response)
			return proxy.dropReply(response)
		},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
		ErrorLog:     silent,
	}
	server := &http.Server{
		Handler:           http.HandlerFunc(proxy.serve),
		TLSConfig:         &tls.Config{Certificates: []tls.Certificate{certificate}},
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          silent,
	}
	p.lab.holdUntilClose(server)
	// It fails only once the server is closed.
	go func() { _ = server.ServeTLS(listener, "", "") }()

	proxy.Identity = Identity{User: user.User, Kubeconfig: user.Kubeconfig + ".proxied"}
	return proxy, p.writeKubeconfigFor(proxy.Identity, "https://"+listener.Addr().String(), &clientcmdapi.AuthInfo{Token: proxy.token})
}

// Do sets what happens to requests from now on.
func (p *Proxy) Do(mischief Mischief) { p.mischief.Store(int32(mischief)) }

// Spoiled counts the replies dropped and the requests throttled.
func (p *Proxy) Spoiled() int64 { return p.spoiled.Load() }

func (p *Proxy) does(mischief Mischief) bool { return Mischief(p.mischief.Load()) == mischief }

func (p *Proxy) serve(w http.ResponseWriter, request *http.Request) {
	switch {
	case request.Header.Get("Authorization") != "Bearer "+p.token:
		http.Error(w, "this proxy serves one user", http.StatusUnauthorized)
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
	if !p.does(DropReplies) || response.Request.Method == http.MethodGet || response.StatusCode >= http.StatusMultipleChoices {
		return nil
	}
	p.spoiled.Add(1)
	return errors.New("the reply is dropped")
}
