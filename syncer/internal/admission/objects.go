// Package admission keeps vCluster's fake volume controller, which no setting turns off, away from the tenant's volumes.
//
// That controller deletes each volume that no claim names, unless it has the shield label, and makes up each
// volume that a claim names but that is absent. So every volume gets the label before it is stored, and
// made-up ones are denied.
//
// Our objects outlive us, as after a `helm rollback`, and must then let vCluster's own syncers work. So its copies of
// the host's volumes need no label, and only the webhook, which goes with us, denies the fake of a provisioned volume.
package admission

import (
	"fmt"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/volbridge/volbridge/translate"
)

// objectName is that of each of our admission objects.
const objectName = "volbridge"

// provisionedName matches the names that provisioners give: a prefix, and the UID of the claim.
const provisionedName = "-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"

const fakeRefusal = "volbridge shows only PVs that exist on the host, and this is one of vCluster's fake PVs. " +
	"To give PVCs back to vCluster, run `volbridge release --to vcluster`."

// The kinds of admission object.
const (
	validatingPolicyKind  = "ValidatingAdmissionPolicy"
	validatingBindingKind = "ValidatingAdmissionPolicyBinding"
	mutatingPolicyKind    = "MutatingAdmissionPolicy"
	mutatingBindingKind   = "MutatingAdmissionPolicyBinding"
	webhookKind           = "MutatingWebhookConfiguration"
)

func kindAt(version, name string) schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: admissionv1.GroupName, Version: version, Kind: name}
}

// object is an admission object as we want it.
type object struct {
	kind schema.GroupVersionKind
	body metav1.Object
}

// served says which policies the tenant's API has.
type served struct {
	validating bool
	// mutating is the newest version of MutatingAdmissionPolicy, or empty.
	mutating string
}

// wanted returns what labels volumes before what demands the label.
func wanted(api served, hook admissionv1.WebhookClientConfig, syncsClaims bool) []object {
	var objects []object
	if api.mutating != "" {
		objects = append(objects,
			object{kindAt(api.mutating, mutatingPolicyKind), mutatingPolicy()},
			object{kindAt(api.mutating, mutatingBindingKind), &admissionv1.MutatingAdmissionPolicyBinding{
				Spec: admissionv1.MutatingAdmissionPolicyBindingSpec{PolicyName: objectName},
			}})
	}
	// The beta API can be served with its feature gate off, and then does nothing.
	webhooks := &admissionv1.MutatingWebhookConfiguration{}
	if api.mutating != "v1" {
		webhooks.Webhooks = append(webhooks.Webhooks, shieldWebhook(hook, api.validating))
	}
	if syncsClaims {
		webhooks.Webhooks = append(webhooks.Webhooks, fakesWebhook(hook), finalizerWebhook(hook))
	}
	objects = append(objects, object{kindAt("v1", webhookKind), webhooks})
	if api.validating {
		objects = append(objects,
			object{kindAt("v1", validatingPolicyKind), validatingPolicy(syncsClaims)},
			object{kindAt("v1", validatingBindingKind), &admissionv1.ValidatingAdmissionPolicyBinding{
				Spec: admissionv1.ValidatingAdmissionPolicyBindingSpec{
					PolicyName: objectName, ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny},
				},
			}})
	}
	return objects
}

func onVolumes(operations ...admissionv1.OperationType) admissionv1.RuleWithOperations {
	return admissionv1.RuleWithOperations{
		Operations: operations,
		Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"persistentvolumes"}},
	}
}

func matchVolumes() *admissionv1.MatchResources {
	return &admissionv1.MatchResources{
		ResourceRules: []admissionv1.NamedRuleWithOperations{{RuleWithOperations: onVolumes(admissionv1.Create, admissionv1.Update)}},
	}
}

// hasLabel is CEL. Like vCluster, it takes an empty value for none.
func hasLabel(variable, key string) string {
	return fmt.Sprintf("%s.metadata.?labels[?%q].orValue('') != ''", variable, key)
}

// isVClustersCopy is CEL for translate.IsVClustersCopy.
func isVClustersCopy() string {
	return fmt.Sprintf("object.metadata.?annotations[?%q].orValue('-') == object.metadata.?name.orValue('') && !object.metadata.?annotations[?%q].hasValue()",
		translate.HostVolumeAnnotation, translate.CopyAnnotation)
}

// needsShield is CEL for a volume that comes without the label, or is about to lose it as in `kubectl replace`.
func needsShield() string {
	return fmt.Sprintf("!(%s) && (oldObject == null ? !(%s || %s) : %s)",
		hasLabel("object", translate.ShieldLabel), hasLabel("object", translate.FakeVolumeLabel), isVClustersCopy(), hasLabel("oldObject", translate.ShieldLabel))
}

func mutatingPolicy() *admissionv1.MutatingAdmissionPolicy {
	return &admissionv1.MutatingAdmissionPolicy{Spec: admissionv1.MutatingAdmissionPolicySpec{
		MatchConstraints:   matchVolumes(),
		MatchConditions:    []admissionv1.MatchCondition{{Name: "needs-shield", Expression: needsShield()}},
		ReinvocationPolicy: admissionv1.NeverReinvocationPolicy,
		Mutations: []admissionv1.Mutation{{
			PatchType: admissionv1.PatchTypeApplyConfiguration,
			ApplyConfiguration: &admissionv1.ApplyConfiguration{
				Expression: fmt.Sprintf("Object{metadata: Object.metadata{labels: {%q: %q}}}", translate.ShieldLabel, translate.ShieldValue),
			},
		}},
	}}
}

func validatingPolicy(denyFakes bool) *admissionv1.ValidatingAdmissionPolicy {
	validations := []admissionv1.Validation{{
		Expression: "!(" + needsShield() + ")",
		Message: fmt.Sprintf("vCluster would delete this PV, because volbridge is not running to label it. "+
			"Give it the label %s=%s, or try again when volbridge is back. If volbridge is gone for good, run `volbridge release`.",
			translate.ShieldLabel, translate.ShieldValue),
	}}
	if denyFakes {
		validations = append(validations, admissionv1.Validation{
			Expression: fmt.Sprintf("oldObject != null || !(%s) || %s || object.metadata.name.matches(%q)",
				hasLabel("object", translate.FakeVolumeLabel), hasLabel("object", translate.ShieldLabel), provisionedName),
			Message: fakeRefusal,
		})
	}
	return &admissionv1.ValidatingAdmissionPolicy{
		Spec: admissionv1.ValidatingAdmissionPolicySpec{MatchConstraints: matchVolumes(), Validations: validations},
	}
}

// webhookOn returns a webhook for the volumes that lack the shield label, and meet more requirements. Our own writes never wait for it.
func webhookOn(name string, hook admissionv1.WebhookClientConfig, rule admissionv1.RuleWithOperations, more ...metav1.LabelSelectorRequirement) admissionv1.MutatingWebhook {
	return admissionv1.MutatingWebhook{
		Name:                    name,
		ClientConfig:            hook,
		Rules:                   []admissionv1.RuleWithOperations{rule},
		FailurePolicy:           new(admissionv1.Ignore),
		SideEffects:             new(admissionv1.SideEffectClassNone),
		TimeoutSeconds:          new(int32(5)),
		AdmissionReviewVersions: []string{"v1"},
		ObjectSelector: &metav1.LabelSelector{MatchExpressions: append(more,
			metav1.LabelSelectorRequirement{Key: translate.ShieldLabel, Operator: metav1.LabelSelectorOpDoesNotExist})},
	}
}

func fakesWebhook(hook admissionv1.WebhookClientConfig) admissionv1.MutatingWebhook {
	hook.URL = new(*hook.URL + fakesPath)
	return webhookOn("fakes.volbridge.io", hook, onVolumes(admissionv1.Create), metav1.LabelSelectorRequirement{Key: translate.FakeVolumeLabel, Operator: metav1.LabelSelectorOpExists})
}

// finalizerWebhook saves a write for each claim. It is no policy, because that would go on adding a finalizer which
// nothing removes once we have gone. A claim that it misses gets the finalizer from the syncer, so it waits only briefly.
func finalizerWebhook(hook admissionv1.WebhookClientConfig) admissionv1.MutatingWebhook {
	hook.URL = new(*hook.URL + finalizerPath)
	onClaims := onVolumes(admissionv1.Create)
	onClaims.Resources = []string{"persistentvolumeclaims"}
	webhook := webhookOn("finalizer.volbridge.io", hook, onClaims)
	webhook.ObjectSelector, webhook.TimeoutSeconds = nil, new(int32(1))
	return webhook
}

// shieldWebhook leaves a refusal to the validating policy, which can give a reason. With no such policy,
// the webhook's name is all that the tenant is shown while we are down, so the name gives the reason.
func shieldWebhook(hook admissionv1.WebhookClientConfig, hasValidation bool) admissionv1.MutatingWebhook {
	hook.URL = new(*hook.URL + shieldPath)
	isNoFake := metav1.LabelSelectorRequirement{Key: translate.FakeVolumeLabel, Operator: metav1.LabelSelectorOpDoesNotExist}
	if hasValidation {
		return webhookOn("shield.volbridge.io", hook, onVolumes(admissionv1.Create, admissionv1.Update))
	}
	webhook := webhookOn("vcluster-deletes-new-volumes-unless-volbridge-runs.volbridge.io", hook, onVolumes(admissionv1.Create), isNoFake)
	webhook.FailurePolicy = new(admissionv1.Fail)
	return webhook
}
