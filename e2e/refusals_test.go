package e2e

import (
	"context"
	"errors"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestQuotaRefusalShowsUntilItIsLifted(t *testing.T) {
	inPrivate(t, []setup{plain, underRole}, func(w *world) {
		const words = "exceeded quota: storage"
		quota := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: w.syncer.HostNamespace, Name: "storage"}}
		allow := func(size string) {
			quota.Spec.Hard = corev1.ResourceList{corev1.ResourceRequestsStorage: manifest.Storage(size)[corev1.ResourceStorage]}
		}
		allow("2Gi")
		w.host.create(quota)
		w.awaitHostRefuses(words, manifest.OfSize("5Gi"))

		claim := w.claim("large", manifest.OfClass(lab.DefaultClass), manifest.OfSize("5Gi"))
		w.awaitProblem(claim, words)
		// One refused claim holds up no other.
		w.stays(w.pending(claim))

		w.host.edit(quota, func() { allow("6Gi") })
		b := w.awaitBoundPromptly(claim)

		w.request(claim, "8Gi")
		w.awaitProblem(claim, words)
		w.host.remove(quota)
		w.awaitCapacity(b, "8Gi")
	})
}

func TestAdmissionRefusalShowsUntilItIsLifted(t *testing.T) {
	inShared(t, []setup{plain, underRole}, func(w *world) {
		const words = "claims of this team are on hold"
		onHold := manifest.Labelled("team", w.namespace)
		policy, binding := denyClaims(w.unique("hold"), map[string]string{"team": w.namespace}, words)
		w.host.create(policy, binding)
		w.awaitHostRefuses(words, onHold)

		claim, givenUp := w.claim("data", onHold), w.claim("given-up", onHold)
		w.awaitProblem(claim, words)
		w.awaitProblem(givenUp, words)
		w.discard(givenUp)

		w.host.remove(binding, policy)
		w.awaitBoundPromptly(claim)
	})
}

// awaitHostRefuses waits until a new rule is in force: admission reads its rules from caches.
func (w *world) awaitHostRefuses(words string, option manifest.ClaimOption) {
	w.t.Helper()
	w.await(func(ctx context.Context) error { return failsSaying(w.tryOnHost(ctx, option), words) })
}

// awaitBoundPromptly fails if the syncer backs off for long from a refusal that has been lifted. It counts only the
// seconds in which the host would take the claim and the syncer answers, so a stalled machine is charged one at most.
func (w *world) awaitBoundPromptly(claim *corev1.PersistentVolumeClaim) lab.Binding {
	w.t.Helper()
	const limit = 15
	likeIt := func(trial *corev1.PersistentVolumeClaim) {
		trial.Labels, trial.Spec = claim.Labels, *claim.Spec.DeepCopy()
	}
	seconds := 0
	w.await(func(ctx context.Context) error {
		for w.host.Refresh(ctx, w.syncer.HostClaim(claim)) != nil {
			if err := errors.Join(w.tryOnHost(ctx, likeIt), w.syncer.CheckReady(ctx)); err != nil {
				return err
			}
			if seconds++; seconds > limit {
				w.t.Fatalf("the claim has not reached the host %d seconds after the refusal was lifted", limit)
			}
			time.Sleep(time.Second)
		}
		return nil
	})
	return w.awaitBound(claim)
}

func (w *world) tryOnHost(ctx context.Context, option manifest.ClaimOption) error {
	return w.host.Client.Create(ctx, manifest.Claim(w.syncer.HostNamespace, "trial", option), client.DryRunAll)
}

func denyClaims(name string, labels map[string]string, message string) (policy, binding client.Object) {
	meta := metav1.ObjectMeta{Name: name}
	creatingClaims := admissionv1.RuleWithOperations{
		Operations: []admissionv1.OperationType{admissionv1.Create},
		Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"persistentvolumeclaims"}},
	}
	policy = &admissionv1.ValidatingAdmissionPolicy{ObjectMeta: meta, Spec: admissionv1.ValidatingAdmissionPolicySpec{
		MatchConstraints: &admissionv1.MatchResources{
			ObjectSelector: &metav1.LabelSelector{MatchLabels: labels},
			ResourceRules:  []admissionv1.NamedRuleWithOperations{{RuleWithOperations: creatingClaims}},
		},
		Validations: []admissionv1.Validation{{Expression: "false", Message: message}},
	}}
	binding = &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: meta, Spec: admissionv1.ValidatingAdmissionPolicyBindingSpec{
		PolicyName:        name,
		ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny},
	}}
	return policy, binding
}
