package e2e

import (
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestHostNames(t *testing.T) {
	inShared(t, []setup{plain, sameNames}, func(w *world) {
		want := client.ObjectKey{Namespace: w.syncer.HostNamespace, Name: "data-x-" + w.namespace + "-x-" + w.syncer.Name}
		if w.setup.has(sameNames) {
			want = client.ObjectKey{Namespace: w.namespace, Name: "data"}
		}
		w.must(same("the host claim's name", client.ObjectKeyFromObject(w.bind("data").HostClaim), want))
	})
}

func TestLongNamesBind(t *testing.T) {
	inShared(t, []setup{plain, sameNames}, func(w *world) {
		for _, name := range []string{
			// The longest there are, and alike up to the last letter.
			strings.Repeat("a", 252) + "1",
			strings.Repeat("a", 252) + "2",
			// Cut just after the dot, where a dash may not follow.
			strings.Repeat("a", 51) + ".with-a-tail",
		} {
			b := w.bind(name)
			w.tenant.remove(b.Claim)
			w.awaitNothingLeft(b)
		}
	})
}

func TestSecondClaimWithOneHostNameIsRefused(t *testing.T) {
	inShared(t, []setup{plain}, func(w *world) {
		first := w.bindWithData("a-x-b")

		second := manifest.Claim("b-x-"+w.namespace, "a")
		w.tenant.create(manifest.Namespace(second.Namespace), second)
		w.awaitProblem(second, first.HostClaim.Name)
		w.holds(w.pending(second))

		w.discard(second)
		w.stays(w.stillBound(first), w.hasData(first, first))
	})
}

func TestForeignHostClaimIsNeverWrittenTo(t *testing.T) {
	inShared(t, []setup{plain, sameNames}, func(w *world) {
		key := w.syncer.HostClaimKey(client.ObjectKey{Namespace: w.namespace, Name: "data"})
		foreign := manifest.Claim(key.Namespace, key.Name)
		w.host.create(foreign)

		claim := w.claim("data")
		w.awaitProblem(claim, key.Name)
		w.holds(w.pending(claim))
		w.discard(claim)

		w.stays(w.host.kept(foreign))
		_, writes, err := w.syncer.Writes()
		w.must(err)
		for _, write := range writes {
			// A create can only be refused: it is how the syncer may learn that the name is taken.
			if write.Namespace == key.Namespace && write.Name == key.Name && write.Verb != "create" {
				w.t.Errorf("the syncer wrote to the foreign claim: %s", write)
			}
		}
	})
}

// k3k's control plane is k3s, which has a binder.
func TestClaimGetsK3ksName(t *testing.T) {
	t.Parallel()
	w := idleOnSharedHost(t, withBinder)
	w.startWith(settingsFile("\nnaming: k3k"))
	b := w.bindWithData("db", manifest.OfClass(lab.DefaultClass))

	w.stop()
	w.start()
	w.await(w.hasProblem(b.Claim, "NamesChanged", "`naming: k3k`"))

	w.stop()
	w.startWith(settingsFile("\nnaming: k3k"))
	w.awaitBack(b)
	w.tenant.remove(b.Claim)
	w.awaitNothingLeft(b)
}
