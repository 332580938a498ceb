package admission

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"gomodules.xyz/jsonpatch/v2"
	reviewv1 "k8s.io/api/admission/v1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/volbridge/volbridge/translate"
)

// The key never leaves the process, so the certificate only has to outlive it.
const certificateLifetime = 100 * 365 * 24 * time.Hour

const shieldPath, fakesPath, finalizerPath = "/shield", "/fakes", "/finalizer"

// Webhook denies fake volumes, labels the others for a tenant whose API has no policy that can, and gives new claims our
// finalizer. It holds no data and has no rights.
type Webhook struct {
	server *http.Server
	// reach is how the tenant's API server calls it.
	reach admissionv1.WebhookClientConfig
	// wantsFinalizer is nil while this process does not sync.
	wantsFinalizer atomic.Pointer[func(*corev1.PersistentVolumeClaim) bool]
}

// Serve listens at address until Close. The tenant's API server is given the same address.
func Serve(address string, log *slog.Logger) (*Webhook, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		return nil, fmt.Errorf("%q names no host that the virtual cluster's API server could call: give the pod's IP address, or 127.0.0.1", address)
	}
	certPEM, keyPEM, err := cert.GenerateSelfSignedCertKeyWithOptions(cert.SelfSignedCertKeyOptions{Host: host, MaxAge: certificateLifetime})
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	url := "https://" + net.JoinHostPort(host, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	mux := http.NewServeMux()
	w := &Webhook{
		reach: admissionv1.WebhookClientConfig{URL: &url, CABundle: certPEM},
		server: &http.Server{
			Handler:     mux,
			TLSConfig:   &tls.Config{Certificates: []tls.Certificate{pair}},
			ReadTimeout: 10 * time.Second,
			IdleTimeout: 2 * time.Minute, // Longer than an API server keeps a connection, so that a claim seldom waits for a handshake.
			Protocols:   new(http.Protocols),
			ErrorLog:    slog.NewLogLogger(log.Handler(), slog.LevelDebug),
		},
	}
	w.server.Protocols.SetHTTP1(true) // For one small request at a time, it costs less than HTTP/2.
	for path, answer := range map[string]admission.HandlerFunc{shieldPath: shield, fakesPath: denyFake, finalizerPath: w.addFinalizer} {
		mux.Handle(path, &admission.Webhook{Handler: answer})
	}
	// Serving fails only once the listener is closed.
	go func() { _ = w.server.ServeTLS(listener, "", "") }()
	return w, nil
}

// Close stops listening.
func (w *Webhook) Close() error { return w.server.Close() }

// GiveFinalizers has the new claims that isWanted picks get our finalizer, until ctx ends.
func (w *Webhook) GiveFinalizers(ctx context.Context, isWanted func(*corev1.PersistentVolumeClaim) bool) {
	w.wantsFinalizer.Store(&isWanted)
	context.AfterFunc(ctx, func() { w.wantsFinalizer.CompareAndSwap(&isWanted, nil) })
}

func (w *Webhook) addFinalizer(_ context.Context, request admission.Request) admission.Response {
	var claim corev1.PersistentVolumeClaim
	isWanted := w.wantsFinalizer.Load()
	if isWanted == nil || json.Unmarshal(request.Object.Raw, &claim) != nil || !(*isWanted)(&claim) {
		return admission.Allowed("")
	}
	controllerutil.AddFinalizer(&claim, translate.Finalizer)
	return admission.Patched("", jsonpatch.NewOperation("add", "/metadata/finalizers", claim.Finalizers))
}

func denyFake(context.Context, admission.Request) admission.Response {
	return admission.Denied(fakeRefusal)
}

// shield labels the volumes that needsShield matches.
func shield(_ context.Context, request admission.Request) admission.Response {
	var volume, old metav1.PartialObjectMetadata
	err := json.Unmarshal(request.Object.Raw, &volume)
	needed := volume.Labels[translate.FakeVolumeLabel] == "" && !translate.IsVClustersCopy(&volume)
	if request.Operation == reviewv1.Update {
		err = errors.Join(err, json.Unmarshal(request.OldObject.Raw, &old))
		needed = old.Labels[translate.ShieldLabel] != ""
	}
	switch {
	case err != nil:
		return admission.Errored(http.StatusBadRequest, err)
	case !needed || volume.Labels[translate.ShieldLabel] != "":
		return admission.Allowed("")
	}
	metav1.SetMetaDataLabel(&volume.ObjectMeta, translate.ShieldLabel, translate.ShieldValue)
	return admission.Patched("", jsonpatch.NewOperation("add", "/metadata/labels", volume.Labels))
}
