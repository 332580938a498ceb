package e2e

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const (
	orderAnnotation = "volbridge.io/order"
	pinAnnotation   = "volbridge.io/retain"
	snapshotSync    = "sync: {toHost: {volumeSnapshots: {enabled: true}}}\n"
)

// controlledWorld has a host of its own, with snapshots, and the chart's host controller. Neither that nor the syncer runs yet.
func controlledWorld(t *testing.T, setup setup) (*world, *lab.Controller) {
	t.Helper()
	host := privateHost(t)
	checker{t}.must(host.EnableSnapshots(t.Context()))
	w := idleWorld(t, setup, host)
	controller, err := w.syncer.NewController(t.Context())
	w.must(errors.Join(err, controller.InstallChart(t.Context(), "../charts/volbridge")))
	t.Cleanup(func() {
		requests, err := host.Requests(controller.Identity.User)
		forbidden := slices.DeleteFunc(requests, func(r lab.Request) bool { return r.Code != http.StatusForbidden })
		w.report(errors.Join(err, controller.Stop(context.Background()), controller.Check(), same("the controller's forbidden requests", forbidden, nil)), controller.Log())
	})
	return w, controller
}

// startPackaged runs the syncer with the account and the settings that the chart gives it.
func (w *world) startPackaged(values string) {
	w.t.Helper()
	w.startAsPodOf(installChart(w, values))
	if strings.Contains(values, "volumeSnapshots") {
		w.await(w.tenant.ServesSnapshots)
	}
}

// awaitHeldContents waits until the host controller has the snapshots.
func (w *world) awaitHeldContents(snapshots ...taken) {
	w.t.Helper()
	for _, s := range snapshots {
		w.host.awaitState(s.hostContent, func() error {
			return errors.Join(
				same("the deletion policy", s.hostContent.Spec.DeletionPolicy, snapshotv1.VolumeSnapshotContentRetain),
				same("it has a record", s.hostContent.Annotations[recordAnnotation] != "", true),
			)
		})
	}
}

// bindHeld creates a claim with data, and waits until the host controller has its disk.
func (w *world) bindHeld(name string, options ...manifest.ClaimOption) lab.Binding {
	w.t.Helper()
	b := w.bindWithData(name, options...)
	w.await(w.host.records(b.HostVolume, `"undo"`, true))
	return b
}

// records checks whether the record on a host volume has a phrase.
func (s side) records(volume *corev1.PersistentVolume, phrase string, want bool) func(context.Context) error {
	return s.inState(volume, func() error {
		return same(fmt.Sprintf("%s is in %s", phrase, volume.Annotations[recordAnnotation]), strings.Contains(volume.Annotations[recordAnnotation], phrase), want)
	})
}

// wroteNoVolume fails if the syncer has so much as tried to write to one of the host's volumes.
func (w *world) wroteNoVolume() {
	w.t.Helper()
	_, writes, err := w.syncer.Writes()
	w.must(errors.Join(err, same("the syncer's writes to PVs", slices.DeleteFunc(writes, func(r lab.Request) bool { return r.Resource != "persistentvolumes" }), nil)))
}

func (w *world) tenantsOfHost(flags string) answer {
	w.t.Helper()
	return w.answerOf(w.bareCommand(w.t.Context(), "tenants "+flags, "--kubeconfig", w.host.Admin.Kubeconfig))
}

func hidesIn(output, phrase string) error {
	if strings.Contains(output, phrase) {
		return fmt.Errorf("the output says %q:\n%s", phrase, output)
	}
	return nil
}
