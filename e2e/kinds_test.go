package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// nearClass is the tenant's name for the host's WaitForFirstConsumer class.
const nearClass = "near"

const allKindsSettings = `
sync:
  toHost:
    volumeSnapshots: {enabled: true}
  fromHost:
    storageClasses:
      mappings:
        byName: {standard: standard, retained: retained, local: ` + nearClass + `}
    csiDrivers: {enabled: true}
    csiNodes: {enabled: true}
    csiStorageCapacities: {enabled: true}`

// One host and two tenants serve every test of snapshots, attributes classes and CSI facts. The bare tenant has
// nothing of its own. The furnished one has a binder, the snapshot CRDs and controller, and beta attributes classes.
func TestOptionalKinds(t *testing.T) {
	t.Parallel()
	host := privateHost(t)
	bare := idleWorld(t, plain, host)
	bare.startWithAllKinds()
	bare.run("host gains snapshots", snapshotWaitsUntilTheHostHasCRDs)
	bare.must(host.ServesSnapshots(t.Context()))
	bare.offerAttributesClasses()

	t.Run("bare", func(t *testing.T) {
		t.Parallel()
		w := bare.in(t)
		tests := snapshotCases()
		tests["snapshot classes"] = snapshotClassesAreOfferedWithoutSecrets
		tests["attributes classes"] = attributesClassIsForwarded
		tests["scheduler"] = schedulerFindsTheNodeWithRoom
		tests["explain"] = explainFollowsASnapshot
		w.each(tests)
		w.run("syncer down", snapshotsWhileTheSyncerIsDown)
		w.run("sync turned off", deletionWaitsAloudWhileSnapshotsAreOff)
		w.run("group snapshot", groupSnapshotIsToldThatNothingTakesIt)
		w.run("plan and release", stoppedSyncerHoldsSnapshotsUntilRelease)
		w.run("loss", snapshotsOutliveTheDatastore)
	})
	t.Run("furnished", func(t *testing.T) {
		t.Parallel()
		furnished := withBinder
		if bare.in(t).host.minor() < 37 { // That release dropped the beta API.
			furnished |= betaAttributes
		}
		w := idleWorld(t, furnished, host)
		crdsAreAsInstalled := w.installOwnSnapshotCRDs()
		w.run("kinds that are off", kindsThatAreOffCostNoRequest)
		w.run("same names", sameNamesRestoreOnlyInPlace)
		w.run("catalogue", onlyOfferedClassesTakeSnapshots)
		w.run("role", snapshotsNeedOnlyARole)
		w.must(w.tenant.StartSnapshotController())
		w.startWithAllKinds()
		tests := snapshotCases()
		tests["attributes classes"] = attributesClassIsForwarded
		w.each(tests)
		w.run("syncer down", snapshotsWhileTheSyncerIsDown)
		w.awaitAllTold()
		settled := w.awaitQuiet()
		w.stop()
		w.startWithAllKinds()
		w.must(same("writes after a restart", w.awaitQuiet().since(settled), nil))
		w.must(errors.Join(crdsAreAsInstalled(t.Context()), w.tenant.CheckAddOns()))
	})
}

func (w *world) startWithAllKinds() {
	w.t.Helper()
	w.startWith(settingsFile(allKindsSettings))
	w.awaitOffered(lab.DefaultClass, lab.RetainClass, nearClass)
}

// Both sides serve every kind here, so only the settings keep the syncer away.
func kindsThatAreOffCostNoRequest(w *world) {
	w.startWith(settingsFile("\nsync: {fromHost: {volumeAttributesClasses: {enabled: false}}}"))
	w.awaitOffered(lab.DefaultClass)
	w.catchUp()
	w.stop()

	isOn := func(r lab.Request) bool {
		return !slices.ContainsFunc([]string{"volumesnapshot", "volumeattributes", "csi", "customresource"}, func(off string) bool {
			return strings.HasPrefix(r.Resource, off)
		})
	}
	for side, user := range map[side]string{w.tenant: w.syncer.TenantIdentity.User, w.host: w.syncer.HostIdentity.User} {
		side.checkAskedOnly(user, isOn)
	}
}

// awaitAllTold waits until each object that is not settled has been told why. A wait that should pass is told only
// after some seconds, so a moment without writes does not show that.
func (w *world) awaitAllTold() {
	w.t.Helper()
	settings := w.settingsFlags(allKindsSettings)
	w.await(func(ctx context.Context) error {
		var status struct {
			Items []struct {
				Kind, Namespace, Name string
				Verdict               struct{ State, Reason string }
			}
		}
		var events corev1.EventList
		errs := []error{w.inspect("status -o json", settings...).decode(&status), w.tenant.Client.List(ctx, &events, client.MatchingFields{"source": eventSource})}
		for _, item := range status.Items {
			if item.Verdict.State == "Settled" {
				continue
			}
			tells := func(event corev1.Event) bool {
				about := event.InvolvedObject
				return about.Kind == item.Kind && about.Namespace == item.Namespace && about.Name == item.Name && event.Reason == item.Verdict.Reason
			}
			errs = append(errs, same(fmt.Sprintf("an event tells of %v", item), slices.ContainsFunc(events.Items, tells), true))
			if item.Kind == "PersistentVolumeClaim" {
				claim := manifest.Claim(item.Namespace, item.Name)
				errs = append(errs, w.tenant.inState(claim, func() error { return same("has our condition", condition(claim, syncedCondition) != nil, true) })(ctx))
			}
		}
		return errors.Join(errs...)
	})
}
