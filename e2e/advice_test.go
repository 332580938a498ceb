package e2e

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// These tests do what a remedy says, with its own words where it has a command.

// follow waits until a command's output advises a command with the verb, and then types that.
func (w *world) follow(line, verb string) {
	w.t.Helper()
	var advised []string
	w.await(func(context.Context) error {
		said := w.inspect(line + " -n " + w.namespace)
		if advised = regexp.MustCompile("`volbridge (" + verb + "\\b[^`]*)`").FindStringSubmatch(strings.Join(strings.Fields(said.stdout+said.stderr), " ")); advised == nil {
			return fmt.Errorf("no advice to %s in:\n%s%s", verb, said.stdout, said.stderr)
		}
		return nil
	})
	w.must(w.inspect(advised[1] + " --yes").says(0))
}

func TestAdviceWorksWhenTyped(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, theSuite.host)
	start := func() { w.startWith(w.keeping("{for: 1h}")) }
	start()
	w.awaitOffered(hostClasses()...)
	w.together(cases{
		"an orphan is recovered": func(w *world, next func()) {
			b := w.bindWithData("data")
			next()
			w.forget(b.Claim, b.Volume)
			next()
			w.follow("explain pvc/data", "recover")
			w.must(w.hasData(w.awaitBack(b), b)(w.t.Context()))
		},
		"a deleted claim is undeleted": func(w *world, _ func()) {
			b := w.bindWithData("data")
			w.deleteKept(b)
			w.follow("explain pvc/data", "undelete")
			w.must(w.isBoundTo("data", b))
		},
		"an empty successor makes way": func(w *world, _ func()) {
			first := w.bindWithData("data")
			w.deleteKept(first)
			second := w.bindWithData("data")
			w.follow("explain pvc/data", "undelete")
			w.must(w.isBoundTo("data", first))
			w.must(w.hasData(second, second)(w.t.Context()))
		},
		"a claim leaves a node whose provisioner fails": func(w *world, _ func()) {
			claim := w.claim("data", manifest.OfClass(lab.LocalClass))
			w.tenant.schedule(claim, provisioner.NodeWithoutPath)
			w.awaitProblem(claim, "delete the pod and this PVC, which has no data yet, and create both again")
			w.discard(claim)
			claim = w.claim("data", manifest.OfClass(lab.LocalClass))
			w.tenant.schedule(claim, "node-b")
			w.awaitBoundOn(claim, "node-b")
		},
	}, w.stop, start)
}
