package chaos

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const denialMessage = "storage is frozen"

// denial is an admission policy that refuses one user's every write to claims and volumes.
type denial struct {
	plane *lab.Plane
	user  string
	// earlier is how many writes the user had made before the policy.
	earlier int
}

// objects returns the policy and its binding. It refuses anyone's dry run of a claim with its name, to show when it is in force.
func (d *denial) objects() []client.Object {
	meta := metav1.ObjectMeta{Name: "deny-" + d.user}
	var rule admissionv1.NamedRuleWithOperations
	rule.Operations = []admissionv1.OperationType{admissionv1.OperationAll}
	rule.APIGroups, rule.APIVersions = []string{""}, []string{"v1"}
	rule.Resources = []string{"persistentvolumeclaims", "persistentvolumeclaims/status", "persistentvolumes", "persistentvolumes/status"}
	policy := &admissionv1.ValidatingAdmissionPolicy{ObjectMeta: meta}
	policy.Spec.MatchConstraints = &admissionv1.MatchResources{ResourceRules: []admissionv1.NamedRuleWithOperations{rule}}
	policy.Spec.Validations = []admissionv1.Validation{{
		Expression: fmt.Sprintf("request.userInfo.username != %[1]q && !(has(request.name) && request.name == %[1]q)", d.user),
		Message:    denialMessage,
		Reason:     new(metav1.StatusReasonForbidden),
	}}
	binding := &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: meta}
	binding.Spec.PolicyName, binding.Spec.ValidationActions = meta.Name, []admissionv1.ValidationAction{admissionv1.Deny}
	return []client.Object{policy, binding}
}

func (d *denial) begin(ctx context.Context) error {
	writes, err := d.plane.Writes(d.user)
	d.earlier = len(writes)
	if err := errors.Join(err, d.plane.Create(ctx, d.objects()...)); err != nil {
		return err
	}
	return lab.Eventually(ctx, patience, func(ctx context.Context) error {
		if err := d.try(ctx); err == nil || !strings.Contains(err.Error(), denialMessage) {
			return errors.Join(errors.New("the policy is not in force"), err)
		}
		return nil
	})
}

func (d *denial) awaitFelt(ctx context.Context) error {
	return lab.Eventually(ctx, patience, func(context.Context) error {
		writes, err := d.plane.Writes(d.user)
		if err == nil && !slices.ContainsFunc(writes[d.earlier:], func(r lab.Request) bool { return r.Code == http.StatusForbidden }) {
			return errors.New("no write of the syncer's was denied")
		}
		return err
	})
}

func (d *denial) end(ctx context.Context) error {
	for _, object := range d.objects() {
		if err := d.plane.Client.Delete(ctx, object); err != nil {
			return err
		}
	}
	return lab.Eventually(ctx, patience, d.try)
}

func (d *denial) try(ctx context.Context) error {
	return d.plane.Client.Create(ctx, manifest.Claim(metav1.NamespaceDefault, d.user), client.DryRunAll)
}
