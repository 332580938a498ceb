package admission

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	reviewv1 "k8s.io/api/admission/v1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"

	"github.com/volbridge/volbridge/translate"
)

const (
	// The key never leaves the process, so the certificate only has to outlive it.
	certificateLifetime = 100 * 365 * 24 * time.Hour
	// maxReview holds the old and the new version of the largest object that an API server takes.
	maxReview = 7 << 20
	// denyFakesPath ends the address that only fake volumes are sent to.
	denyFakesPath = "/fakes"
)

// Webhook denies fake volumes, and labels the others for a tenant whose API has no policy that can. It holds no data and has no rights.
type Webhook struct {
	server *http.Server
	// reach is how the tenant's API server calls it.
	reach admissionv1.WebhookClientConfig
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
	url := "https://" + net.JoinHostPort(host, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)) + "/shield"
	w := &Webhook{
		reach: admissionv1.WebhookClientConfig{URL: &url, CABundle: certPEM},
		server: &http.Server{
			Handler:     http.MaxBytesHandler(http.HandlerFunc(answer), maxReview),
			TLSConfig:   &tls.Config{Certificates: []tls.Certificate{pair}},
			ReadTimeout: 10 * time.Second,
			ErrorLog:    slog.NewLogLogger(log.Handler(), slog.LevelDebug),
		},
	}
	// Serving fails only once the listener is closed.
	go func() { _ = w.server.ServeTLS(listener, "", "") }()
	return w, nil
}

// Close stops listening.
func (w *Webhook) Close() error { return w.server.Close() }

func answer(w http.ResponseWriter, r *http.Request) {
	var review reviewv1.AdmissionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil || review.Request == nil {
		http.Error(w, "want an AdmissionReview with a request", http.StatusBadRequest)
		return
	}
	patch, err := shieldPatch(review.Request)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	response := &reviewv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
	if strings.HasSuffix(r.URL.Path, denyFakesPath) {
		response.Allowed, response.Result = false, &metav1.Status{Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden, Message: fakeRefusal}
	} else if patch != nil {
		response.Patch, response.PatchType = patch, new(reviewv1.PatchTypeJSONPatch)
	}
	w.Header().Set("Content-Type", "application/json")
	// It fails only if the caller has gone.
	_ = json.NewEncoder(w).Encode(reviewv1.AdmissionReview{TypeMeta: review.TypeMeta, Response: response})
}

// shieldPatch returns nil for a volume that needsShield does not match.
func shieldPatch(request *reviewv1.AdmissionRequest) ([]byte, error) {
	var volume, old metav1.PartialObjectMetadata
	if err := json.Unmarshal(request.Object.Raw, &volume); err != nil {
		return nil, err
	}
	needed := volume.Labels[translate.FakeVolumeLabel] == "" && !translate.IsVClustersCopy(&volume)
	if request.Operation == reviewv1.Update {
		if err := json.Unmarshal(request.OldObject.Raw, &old); err != nil {
			return nil, err
		}
		needed = old.Labels[translate.ShieldLabel] != ""
	}
	if !needed || volume.Labels[translate.ShieldLabel] != "" {
		return nil, nil
	}
	metav1.SetMetaDataLabel(&volume.ObjectMeta, translate.ShieldLabel, translate.ShieldValue)
	type operation struct {
		Op    string            `json:"op"`
		Path  string            `json:"path"`
		Value map[string]string `json:"value"`
	}
	return json.Marshal([]operation{{"add", "/metadata/labels", volume.Labels}})
}
