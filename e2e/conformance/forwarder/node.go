package main

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/http/httputil"
	"path"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
)

// serveNode shows the tenant the host's node, with us as its kubelet, and passes exec and logs on to the real one.
func (f forwarder) serveNode(ctx context.Context, name string, host *rest.Config) error {
	node, err := f.host.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	address, endpoint := node.Status.Addresses[0], &node.Status.DaemonEndpoints.KubeletEndpoint
	kubelet := net.JoinHostPort(address.Address, strconv.Itoa(int(endpoint.Port)))
	listener, listenErr := net.Listen("tcp", net.JoinHostPort(address.Address, "0"))
	certPEM, keyPEM, certErr := cert.GenerateSelfSignedCertKey(address.Address, nil, nil)
	serving, pairErr := tls.X509KeyPair(certPEM, keyPEM)
	admin, adminErr := tls.X509KeyPair(host.CertData, host.KeyData)
	if err := errors.Join(listenErr, certErr, pairErr, adminErr); err != nil {
		return err
	}

	endpoint.Port, node.Status.Addresses = int32(listener.Addr().(*net.TCPAddr).Port), []corev1.NodeAddress{address}
	shown, err := f.tenant.CoreV1().Nodes().Create(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: node.Labels}, Status: node.Status}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	shown.Spec.Taints = nil
	if _, err := f.tenant.CoreV1().Nodes().Update(ctx, shown, metav1.UpdateOptions{}); err != nil {
		return err
	}

	proxy := &httputil.ReverseProxy{
		// A kubelet's certificate is self-signed, and API servers do not check it either.
		Transport: &http.Transport{TLSClientConfig: &tls.Config{Certificates: []tls.Certificate{admin}, InsecureSkipVerify: true}},
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "https", kubelet
			// Such as /exec/NAMESPACE/POD/CONTAINER.
			if parts := strings.Split(r.In.URL.Path, "/"); len(parts) == 5 {
				r.Out.URL.Path = path.Join("/", parts[1], f.namespace, f.hostName(parts[2], parts[3]), parts[4])
			}
		},
	}
	server := &http.Server{Handler: proxy, ReadHeaderTimeout: time.Minute}
	return server.Serve(tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{serving}}))
}
