package lab

import (
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"time"
)

// serve serves the handler on loopback with the plane's certificate, until the lab ends.
func (p *Plane) serve(handler http.Handler) (server *http.Server, url string, err error) {
	certificate, err := tls.LoadX509KeyPair(p.path(serverCertFile), p.path(serverKeyFile))
	if err != nil {
		return nil, "", err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(loopback, "0"))
	if err != nil {
		return nil, "", err
	}
	server = &http.Server{
		Handler:           handler,
		TLSConfig:         &tls.Config{Certificates: []tls.Certificate{certificate}},
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          silentLog(),
	}
	p.lab.holdUntilClose(server)
	// It fails only once the server is closed.
	go func() { _ = server.ServeTLS(listener, "", "") }()
	return server, "https://" + listener.Addr().String(), nil
}

func silentLog() *log.Logger { return log.New(io.Discard, "", 0) }
