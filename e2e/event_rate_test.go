package e2e

import (
	"context"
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
		const words, refusalsEach = "storage is on hold", 9
		started := time.Now()
		hook := w.mutateWrites(w.host, func(*unstructured.Unstructured) error { return fmt.Errorf("%s (request %s)", words, rand.Text()) })
		claims := w.claims(10)
		for _, claim := range claims {
			w.awaitWarned(claim, words)
		}

		w.await(func(context.Context) error {
			return same("the syncer has kept trying", int(hook.Calls()) >= refusalsEach*len(claims), true)
		})
		writes, window := w.writes().tenant, time.Since(started)
		// The first message, three changes at once, then one every 20 seconds, and one that lost a race.
		mostWrites := 5 + int(window/(20*time.Second))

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
