package e2e

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
)

const protectionFinalizer = "kubernetes.io/pvc-protection"

func TestDeletingUnusedClaimsReadsNoPod(t *testing.T) {
	inPrivate(t, []setup{plain}, func(w *world) {
		w.pod("node-a", using(w.bind("used").Claim))
		for _, claim := range w.claims(3) {
			b := w.awaitBound(claim)
			w.tenant.remove(claim)
			w.awaitNothingLeft(b)
		}
		w.stop()
		w.tenant.checkAskedOnly(w.syncer.TenantIdentity.User, func(r lab.Request) bool { return r.Resource != "pods" })
	})
}

// Argo and Tekton keep a pipeline's finished pods, and lift the finalizer to free its claim.
func TestClaimWhoseProtectionIsLiftedIsDeleted(t *testing.T) {
	inShared(t, []setup{plain}, func(w *world) {
		b := w.bind("data")
		pod := w.pod("node-a", using(b.Claim))
		w.tenant.editStatus(pod, func() { pod.Status.Phase = corev1.PodSucceeded })
		w.tenant.remove(b.Claim)
		w.stays(w.stillBound(b))

		w.tenant.edit(b.Claim, func() {
			b.Claim.Finalizers = slices.DeleteFunc(b.Claim.Finalizers, func(name string) bool { return name == protectionFinalizer })
		})
		w.awaitNothingLeft(b)
		w.must(w.tenant.kept(pod)(w.t.Context()))
	})
}

func TestInUseMessageFollowsThePods(t *testing.T) {
	inShared(t, []setup{plain}, func(w *world) {
		const promised = 30 * time.Second
		b := w.bind("data")
		reader, writer := w.podNamed("reader", "node-a", using(b.Claim)), w.podNamed("writer", "node-a", using(b.Claim))
		w.tenant.remove(b.Claim)
		w.await(w.hasProblem(b.Claim, "InUse", reader.Name, writer.Name))

		w.discard(reader)
		w.within(promised, func(ctx context.Context) error {
			if err := w.hasProblem(b.Claim, "InUse", writer.Name)(ctx); err != nil {
				return err
			}
			return same("it names the pod that has gone", strings.Contains(condition(b.Claim, syncedCondition).Message, reader.Name), false)
		})

		w.tenant.remove(writer)
		w.awaitNothingLeft(b)
	})
}
