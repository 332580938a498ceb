package e2e

import (
	"bufio"
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func TestStatusShowsEachPair(t *testing.T) {
	inShared(t, []setup{plain, underRole}, func(w *world) {
		local := w.claim("local", manifest.OfClass(lab.LocalClass), manifest.OnNode("node-b"))
		b := w.awaitBound(local)
		w.claim("typo", manifest.OfClass("standrad"), manifest.OfSize("2Gi"))
		hostName := b.HostClaim.Namespace + "/" + b.HostClaim.Name

		w.await(w.prints("status -n "+w.namespace, nil,
			"NAMESPACE NAME HOST NAME PHASE SIZE STORAGECLASS NODE STATE",
			w.namespace+" pvc/local "+hostName+" Bound 1Gi local node-b Settled",
			w.namespace+" pvc/typo - Pending 2Gi standrad - ClassNotFound",
			"2 PVCs, 1 PV, with 1Gi bound: 2 settled, 1 stuck."))

		type item struct {
			Kind, Name, HostName, Volume string
			Verdict                      struct{ State, Reason string }
		}
		var status struct{ Items []item }
		w.must(w.inspect("status pvc/local -o json -n " + w.namespace).decode(&status))
		want := item{Kind: "PersistentVolumeClaim", Name: "local", HostName: hostName, Volume: b.Volume.Name}
		want.Verdict.State = "Settled"
		w.must(same("the items", status.Items, []item{want}))
	})
}

func TestStatusWaitsUntilAllIsSettled(t *testing.T) {
	inShared(t, []setup{volumeSync}, func(w *world) {
		class, volume, claim := w.staticManifests()
		w.tenant.create(class, claim)
		w.claim("no-pod-yet", manifest.OfClass(lab.LocalClass))
		w.must(w.inspect("status --wait --timeout 1s -n "+w.namespace).says(1, "not settled after 1s", "pvc/"+claim.Name+" -n "+w.namespace+": Stuck", "Remedy:"))

		// The first row shows that the command is waiting before the cause is mended.
		lines, wait := w.startInspecting("status --wait --watch --timeout " + patience.String() + " -n " + w.namespace)
		w.awaitLine(lines, "pvc/"+claim.Name, "Pending")
		w.tenant.create(volume)
		w.awaitLine(lines, "pvc/"+claim.Name, "Bound", "Settled")
		w.must(wait(nil))
		_, err := w.syncer.ReadBinding(w.t.Context(), claim)
		w.must(errors.Join(err, w.inspect("status --wait --timeout 0 -n "+w.namespace).says(0, "WaitForFirstConsumer", "1 idle")))
	})
}

func TestStatusWatchesUntilInterrupted(t *testing.T) {
	inShared(t, []setup{plain}, func(w *world) {
		lines, wait := w.startInspecting("status -w -n " + w.namespace)
		w.awaitLine(lines, "NAMESPACE")
		b := w.bind("data")
		w.awaitLine(lines, "pvc/data", "Bound", "Settled")
		w.tenant.remove(b.Claim)
		w.awaitLine(lines, "pvc/data", "Gone")
		w.must(wait(os.Interrupt))
	})
}

// startInspecting returns a command's output, and a way to wait for its end, after a signal if that is not nil.
func (w *world) startInspecting(line string) (*bufio.Scanner, func(os.Signal) error) {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), 2*patience)
	w.t.Cleanup(cancel)
	cmd := w.inspectCommand(ctx, line)
	stdout, err := cmd.StdoutPipe()
	w.must(errors.Join(err, cmd.Start()))
	lines := bufio.NewScanner(stdout)
	return lines, func(signal os.Signal) error {
		if signal != nil {
			w.must(cmd.Process.Signal(signal))
		}
		for lines.Scan() {
			w.t.Log(lines.Text())
		}
		return cmd.Wait()
	}
}

func (w *world) awaitLine(lines *bufio.Scanner, phrases ...string) {
	w.t.Helper()
	var seen []string
	for lines.Scan() {
		if (answer{stdout: lines.Text()}).says(0, phrases...) == nil {
			return
		}
		seen = append(seen, lines.Text())
	}
	w.t.Fatalf("no line says %q in:\n%s", phrases, strings.Join(seen, "\n"))
}
