package lab

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Mutation changes an object's metadata or spec, or refuses the write with an error. It is called concurrently.
type Mutation func(*unstructured.Unstructured) error

// Webhook is a mutating webhook, as a policy engine has, for one user's writes to claims and volumes.
type Webhook struct {
	plane  *Plane
	name   string
	mutate Mutation
	server *http.Server
	calls  atomic.Int64
}

// probeAnswer refuses anyone's ConfigMap with the webhook's name, to show that the webhook is in force.
const probeAnswer = "the webhook is in force"

// StartWebhook serves the mutation on loopback, and returns once the plane calls it. The name is unique in the plane.
func (p *Plane) StartWebhook(ctx context.Context, name, user string, mutate Mutation) (*Webhook, error) {
	hook := &Webhook{plane: p, name: name, mutate: mutate}
	server, url, err := p.serve(http.HandlerFunc(hook.serve))
	if err != nil {
		return nil, err
	}
	hook.server = server
	if err := p.Create(ctx, hook.configuration(url, user)); err != nil {
		return nil, err
	}
	return hook, Eventually(ctx, time.Minute, func(ctx context.Context) error {
		if err := hook.probe(ctx); err == nil || !strings.Contains(err.Error(), probeAnswer) {
			return errors.Join(errors.New("the webhook is not in force"), err)
		}
		return nil
	})
}

// Stop returns once the plane no longer calls the webhook.
func (h *Webhook) Stop(ctx context.Context) error {
	if err := h.plane.Client.Delete(ctx, &registrationv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: h.name}}); err != nil {
		return err
	}
	return errors.Join(Eventually(ctx, time.Minute, h.probe), h.server.Shutdown(ctx))
}

// Calls counts the user's writes that have reached the mutation.
func (h *Webhook) Calls() int64 { return h.calls.Load() }

func (h *Webhook) probe(ctx context.Context) error {
	return h.plane.Client.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: h.name}}, client.DryRunAll)
}

func (h *Webhook) configuration(url, user string) *registrationv1.MutatingWebhookConfiguration {
	return &registrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: h.name},
		Webhooks: []registrationv1.MutatingWebhook{{
			Name:         "policy.example.com",
			ClientConfig: registrationv1.WebhookClientConfig{URL: &url, CABundle: h.plane.authority.certPEM()},
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{registrationv1.Create, registrationv1.Update},
				Rule: registrationv1.Rule{
					APIGroups: []string{""}, APIVersions: []string{"v1"},
					Resources: []string{"persistentvolumeclaims", "persistentvolumes", "configmaps"},
				},
			}},
			MatchConditions: []registrationv1.MatchCondition{{
				Name:       "probe-or-user",
				Expression: fmt.Sprintf("request.kind.kind == 'ConfigMap' ? object.metadata.name == %q : request.userInfo.username == %q", h.name, user),
			}},
			SideEffects:             new(registrationv1.SideEffectClassNone),
			TimeoutSeconds:          new(int32(30)),
			AdmissionReviewVersions: []string{"v1"},
		}},
	}
}

func (h *Webhook) serve(w http.ResponseWriter, request *http.Request) {
	var review admissionv1.AdmissionReview
	if err := json.NewDecoder(request.Body).Decode(&review); err != nil || review.Request == nil {
		http.Error(w, "this is no admission review", http.StatusBadRequest)
		return
	}
	response := &admissionv1.AdmissionResponse{UID: review.Request.UID}
	if patch, err := h.patchFor(review.Request); err != nil {
		response.Result = &metav1.Status{Code: http.StatusForbidden, Message: err.Error()}
	} else {
		response.Allowed, response.Patch, response.PatchType = true, patch, new(admissionv1.PatchTypeJSONPatch)
	}
	// The API server reports an answer that is cut short.
	_ = json.NewEncoder(w).Encode(admissionv1.AdmissionReview{TypeMeta: review.TypeMeta, Response: response})
}

func (h *Webhook) patchFor(request *admissionv1.AdmissionRequest) ([]byte, error) {
	if request.Kind.Kind == "ConfigMap" {
		return nil, errors.New(probeAnswer)
	}
	h.calls.Add(1)
	var object unstructured.Unstructured
	if err := object.UnmarshalJSON(request.Object.Raw); err != nil {
		return nil, err
	}
	if err := h.mutate(&object); err != nil {
		return nil, err
	}
	return json.Marshal([]map[string]any{
		{"op": "replace", "path": "/metadata", "value": object.Object["metadata"]},
		{"op": "replace", "path": "/spec", "value": object.Object["spec"]},
	})
}

// StampTime is a Mutation that makes every write a change.
func StampTime(object *unstructured.Unstructured) error {
	return unstructured.SetNestedField(object.Object, time.Now().Format(time.RFC3339Nano), "metadata", "annotations", "policy.example.com/checked")
}

// OverrideLabel returns a Mutation that stamps the time, and gives the label another value where it is set.
func OverrideLabel(key, value string) Mutation {
	return func(object *unstructured.Unstructured) error {
		if labels := object.GetLabels(); labels[key] != "" {
			labels[key] = value
			object.SetLabels(labels)
		}
		return StampTime(object)
	}
}
