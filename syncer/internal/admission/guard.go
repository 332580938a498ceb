package admission

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

const (
	// guardName is that of the policy, and its binding, under which fake volumes are replaced.
	guardName = objectName + "-replacing"
	// guardInterval grows to maxGuardInterval while the tenant refuses us.
	guardInterval, maxGuardInterval = time.Second, time.Minute
	// guardLinger gives a binder the time to see the last new volume.
	guardLinger = 15 * time.Second
)

// ownGuardName keeps one of several syncers from lowering the guard that another still needs.
func (t Tenant) ownGuardName() string {
	if t.Names.Signs() {
		return guardName + "-" + t.Names.Label()
	}
	return guardName
}

// guardNames are those under which a syncer of these names may have left a guard.
func (t Tenant) guardNames() []string { return slices.Compact([]string{t.ownGuardName(), guardName}) }

// KeepGuard has the guard in force for as long as it is needed, until ctx ends. A claim whose volume is being replaced
// has none for a moment, or until a syncer that was killed is back. A binder would call it Lost, and vCluster would make
// another fake.
func (t Tenant) KeepGuard(ctx context.Context, guard *view.Guard, isNeeded func() bool) {
	mayExist, lastNeeded := true, time.Now() // An earlier process may have left it.
	step := func() (err error) {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		switch {
		case isNeeded():
			if !guard.State().InForce {
				err = t.raiseGuard(ctx)
				guard.Set(view.GuardState{InForce: err == nil, Failure: err})
			}
			mayExist, lastNeeded = true, time.Now()
		case mayExist && time.Since(lastNeeded) > guardLinger:
			guard.Set(view.GuardState{})
			for _, name := range t.guardNames() {
				err = errors.Join(err, t.lowerGuard(ctx, name))
			}
			mayExist = err != nil
		}
		return err
	}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		// It fails only when ctx ends.
		backoff := wait.Backoff{Duration: 2 * guardInterval, Cap: maxGuardInterval, Factor: 2, Steps: math.MaxInt}
		_ = backoff.DelayFunc().Until(ctx, true, true, func(context.Context) (bool, error) { return step() == nil, nil })
	}, guardInterval)
}

// guardObjects leaves it to us alone, as user, to call a claim Lost.
func guardObjects(name, user string) []object {
	onClaims := admissionv1.RuleWithOperations{
		Operations: []admissionv1.OperationType{admissionv1.Update},
		Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"persistentvolumeclaims/status"}},
	}
	const why = "volbridge is replacing fake or outdated PVs with true PVs. If volbridge is gone for good, run `volbridge release --yes`."
	return []object{
		{kindAt("v1", validatingPolicyKind), &admissionv1.ValidatingAdmissionPolicy{Spec: admissionv1.ValidatingAdmissionPolicySpec{
			MatchConstraints: &admissionv1.MatchResources{
				ResourceRules: []admissionv1.NamedRuleWithOperations{{RuleWithOperations: onVolumes(admissionv1.Create)}, {RuleWithOperations: onClaims}},
			},
			Validations: []admissionv1.Validation{
				{Message: why, Expression: fmt.Sprintf("oldObject != null || !(%s)", hasLabel("object", translate.FakeVolumeLabel))},
				{Message: why, Expression: fmt.Sprintf("oldObject == null || object.?status.?phase.orValue('') != 'Lost' || oldObject.?status.?phase.orValue('') != 'Bound' || "+
					"!(%q in object.metadata.?finalizers.orValue([]) || %q in object.metadata.?annotations.orValue({})) || request.userInfo.username == %q",
					translate.Finalizer, translate.LentAnnotation, user)},
			},
		}}},
		{kindAt("v1", validatingBindingKind), &admissionv1.ValidatingAdmissionPolicyBinding{Spec: admissionv1.ValidatingAdmissionPolicyBindingSpec{
			PolicyName: name, ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny},
		}}},
	}
}

// raiseGuard returns once the API server obeys the guard, which takes it a second or so.
func (t Tenant) raiseGuard(ctx context.Context) error {
	var review authenticationv1.SelfSubjectReview
	if err := t.API.Create(ctx, &review); err != nil {
		return err
	}
	for _, obj := range guardObjects(t.ownGuardName(), review.Status.UserInfo.Username) {
		if _, err := t.apply(ctx, obj, t.ownGuardName()); err != nil {
			return err
		}
	}
	if wait.PollUntilContextCancel(ctx, minDelay, true, t.obeysGuard) != nil {
		return errors.New("the virtual cluster's API server does not obey it")
	}
	t.Log.Info("keep PVCs Bound while their PVs are replaced", "verb", "apply", "side", "tenant", "kind", validatingPolicyKind, "name", t.ownGuardName())
	return nil
}

// obeysGuard tries a fake volume that our other policy lets through.
func (t Tenant) obeysGuard(ctx context.Context) (bool, error) {
	probe := probeVolume()
	probe.Labels = map[string]string{translate.FakeVolumeLabel: "true", translate.ShieldLabel: translate.ShieldValue}
	err := t.API.Create(ctx, probe, client.DryRunAll)
	return err != nil && strings.Contains(err.Error(), guardName), nil
}

// lowerGuard looks before it deletes, so that a tenant that never had a guard sees no write.
func (t Tenant) lowerGuard(ctx context.Context, name string) error {
	for _, obj := range slices.Backward(guardObjects(name, "")) {
		_, err := t.objectsOf(obj.kind).Get(ctx, name, metav1.GetOptions{})
		if err == nil {
			t.Log.Info("no PV is left to replace", "verb", "delete", "side", "tenant", "kind", obj.kind.Kind, "name", name)
			err = t.objectsOf(obj.kind).Delete(ctx, name, metav1.DeleteOptions{})
		}
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
