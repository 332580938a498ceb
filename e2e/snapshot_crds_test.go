package e2e

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// Neither side has the CRDs at first.
func snapshotWaitsUntilTheHostHasCRDs(w *world) {
	w.await(w.tenant.ServesSnapshots)
	source := w.bindWithData("data")
	snapshot := w.snapshot("nightly", "data")
	w.awaitWarned(snapshot, "host")
	w.must(w.unready(snapshot)(w.t.Context()))

	w.must(w.syncer.Host.EnableSnapshots(w.t.Context()))
	w.awaitTaken(snapshot)
	w.restores("restored", source, manifest.RestoredFrom("nightly"))
	w.tenant.awaitExists(snapshotClassNamed(lab.DefaultSnapshotClass))
	isOther := func(line string) bool {
		return !strings.Contains(line, "level=WARN") || !strings.Contains(line, "setting=sync.toHost.volumeSnapshots")
	}
	// The syncer connects anew, and warns anew, if it looks while the host has only some of the CRDs.
	var warnings []int
	for connection := range strings.SplitSeq(w.syncer.Log(), "not syncing; trying again") {
		warnings = append(warnings, len(slices.DeleteFunc(slices.Collect(strings.Lines(connection)), isOther)))
	}
	w.must(same("the most warnings about the setting for one connection", slices.Max(warnings), 1))
}

// installOwnSnapshotCRDs gives the tenant CRDs that differ from the syncer's, and returns a check that they are untouched.
func (w *world) installOwnSnapshotCRDs() func(context.Context) error {
	w.t.Helper()
	w.must(w.tenant.InstallSnapshotCRDs(w.t.Context()))
	crds := lab.SnapshotCRDs()
	for _, crd := range crds {
		w.tenant.edit(crd, func() { crd.Spec.Names.Categories = []string{"backups"} })
	}
	return func(ctx context.Context) error {
		isOther := func(r lab.Request) bool { return !strings.HasPrefix(r.Resource, "customresourcedefinitions") }
		errs := []error{same("writes to CRDs", slices.DeleteFunc(w.writes().tenant, isOther), nil)}
		for _, crd := range crds {
			errs = append(errs, w.tenant.kept(crd)(ctx), w.tenant.inState(crd, func() error {
				return same("categories", crd.Spec.Names.Categories, []string{"backups"})
			})(ctx))
		}
		return errors.Join(errs...)
	}
}
