package e2e

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
)

func TestRefusalWithARequestIDIsOneEvent(t *testing.T) {
	inPrivate(t, []setup{plain}, func(w *world) {
		const words, window, mostWrites = "storage is on hold", 30 * time.Second, 5
		hook := w.mutateWrites(w.host, func(*unstructured.Unstructured) error { return fmt.Errorf("%s (request %s)", words, rand.Text()) })
		claims := w.claims(10)
		for _, claim := range claims {
			w.awaitWarned(claim, words)
		}

		before, refusals := w.writes(), hook.Calls()
		time.Sleep(window)
		writes := w.writes().tenant[len(before.tenant):]
		w.must(same("the syncer has tried again", hook.Calls() > refusals, true))

		var events corev1.EventList
		w.must(w.tenant.Client.List(w.t.Context(), &events, client.InNamespace(w.namespace), client.MatchingFields{"source": eventSource}))
		w.must(same("events", len(events.Items), len(claims)))
		for _, claim := range claims {
			w.must(w.hasProblem(claim, "HostRefused", words)(w.t.Context()))
			for _, resource := range []string{"events", "persistentvolumeclaims/status"} {
				// An event's name begins with that of its claim.
				isOther := func(r lab.Request) bool { return r.Resource != resource || !strings.HasPrefix(r.Name, claim.Name) }
				if count := len(slices.DeleteFunc(slices.Clone(writes), isOther)); count > mostWrites {
					w.t.Errorf("claim %s took %d writes to %s in %s", claim.Name, count, resource, window)
				}
			}
		}
	})
}
