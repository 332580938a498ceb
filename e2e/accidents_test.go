package e2e

import (
	"context"
	"errors"
	"regexp"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// accidents are the ways in which claims really get deleted. They need policy.keepDeleted.
func accidents() map[string]func(*world) {
	return map[string]func(*world){
		"under a StatefulSet that has made it again": replacedUnderAStatefulSet,
		"under a controller that never stops":        replacedUnderGitOps,
		"while it is Terminating under its pod":      undeletedUnderItsPod,
		"with all of a namespace":                    undeletedAllAtOnce,
		"in a namespace that was made again":         undeletedInANewNamespace,
		"not once its owner has pruned it":           prunedByADeveloper,
	}
}

func TestAccidentsAreUndoneWithNoRightOnVolumes(t *testing.T) {
	t.Parallel()
	w, controller := controlledWorld(t, plain)
	w.must(controller.Start(t.Context()))
	w.startPackaged("policy: {keepDeleted: {for: 1h, byHost: true}}\n")
	w.each(accidents())
	w.wroteNoVolume()
}

// statefulSet has Kubernetes' own controller make the pod db-0, and its claim data-db-0.
func (w *world) statefulSet() (*corev1.Pod, *corev1.PersistentVolumeClaim) {
	w.t.Helper()
	labels, pod := map[string]string{"app": "db"}, manifest.Pod(w.namespace, "db-0", "node-a", corev1.VolumeSource{})
	pod.Spec.Volumes = nil
	w.tenant.awaitExists(&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: w.namespace, Name: "default"}})
	w.tenant.create(&appsv1.StatefulSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: w.namespace, Name: "db"},
		Spec: appsv1.StatefulSetSpec{
			Selector:             &metav1.LabelSelector{MatchLabels: labels},
			Template:             corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: pod.Spec},
			VolumeClaimTemplates: []corev1.PersistentVolumeClaim{*manifest.Claim("", "data")},
		},
	})
	w.tenant.awaitExists(pod)
	return pod, manifest.Claim(w.namespace, "data-db-0")
}

// awaitSuccessor waits until a claim's name is Bound to another disk, and puts a file on that.
func (w *world) awaitSuccessor(first lab.Binding) (second lab.Binding) {
	w.t.Helper()
	w.await(func(ctx context.Context) (err error) {
		if second, err = w.syncer.ReadBinding(ctx, manifest.Claim(w.namespace, first.Claim.Name)); err != nil {
			return err
		}
		return same("it has the old disk", second.HostVolume.UID == first.HostVolume.UID, false)
	})
	w.writeData(second)
	return second
}

func replacedUnderAStatefulSet(w *world) {
	pod, claim := w.statefulSet()
	first := w.awaitBound(claim)
	w.writeData(first)
	w.tenant.remove(first.Claim)
	// A new pod can come before the claim has gone, and then holds it.
	w.await(func(ctx context.Context) error {
		var now corev1.PersistentVolumeClaim
		if err := w.tenant.Client.Get(ctx, client.ObjectKeyFromObject(claim), &now); err != nil || now.UID != first.Claim.UID {
			return client.IgnoreNotFound(err)
		}
		return errors.Join(errors.New("the PVC has not gone"), w.tenant.Client.Delete(ctx, pod.DeepCopy()))
	})
	w.must(client.IgnoreNotFound(w.tenant.Client.Delete(w.t.Context(), pod.DeepCopy())))
	second := w.awaitSuccessor(first)
	w.tenant.awaitExists(pod)

	w.awaitExplained("pvc/data-db-0", "its disk of 1Gi is kept", "volbridge undelete pv/"+first.Volume.Name, "--replace")
	w.mentions(w.refuses(1, "undelete", "pvc/data-db-0", "-n", w.namespace, "--yes"), "--replace")
	w.mentions(w.dryRun("undelete", "pvc/data-db-0", "-n", w.namespace, "--replace"), "these pods must restart", "db-0")
	w.must(w.inspect("undelete pvc/data-db-0 --replace --yes -n "+w.namespace).says(1, "db-0", "--restart-pods"))
	w.endTimeOf(first)
	w.holds(func(ctx context.Context) error {
		return errors.Join(w.tenant.kept(pod)(ctx), w.hasData(first, first)(ctx))
	})
	w.mentions(w.volbridge("undelete", "pvc/data-db-0", "-n", w.namespace, "--replace", "--restart-pods", "--yes"), "Undeleted")
	w.must(errors.Join(w.isBoundTo("data-db-0", first), w.hasData(second, second)(w.t.Context())))

	// Once more changes nothing, and the replacement's disk can be had too.
	w.mentions(w.refuses(1, "undelete", "pvc/data-db-0", "-n", w.namespace, "--replace", "--yes"), "undeleted already", "pv/"+second.Volume.Name)
	w.volbridge("undelete", "pv/"+second.Volume.Name, "-n", w.namespace, "--as", "interim", "--yes")
	w.must(w.isBoundTo("interim", second))
}

// endTimeOf moves a kept disk's time for an undelete into the past.
func (w *world) endTimeOf(kept lab.Binding) {
	w.t.Helper()
	volume, years := kept.HostVolume.DeepCopy(), regexp.MustCompile(`"(at|until)":"\d{4}`)
	w.host.edit(volume, func() {
		w.must(same("the times in the record", len(years.FindAllString(volume.Annotations[recordAnnotation], -1)), 2))
		volume.Annotations[recordAnnotation] = years.ReplaceAllString(volume.Annotations[recordAnnotation], `"$1":"2020`)
	})
}

// isBoundTo does not wait, since a command that says "Undeleted" must have done so.
func (w *world) isBoundTo(name string, origin lab.Binding) error {
	now, err := w.syncer.ReadBinding(w.t.Context(), manifest.Claim(w.namespace, name))
	if err != nil {
		return err
	}
	return errors.Join(same("the host volume", now.HostVolume.UID, origin.HostVolume.UID), w.hasData(now, origin)(w.t.Context()))
}

func replacedUnderGitOps(w *world) {
	developer, first := w.asDeveloper(), w.bindWithData("data")
	go wait.UntilWithContext(w.t.Context(), func(ctx context.Context) {
		_ = w.tenant.Client.Create(ctx, manifest.Claim(w.namespace, "data")) // It is there nearly always.
	}, 50*time.Millisecond)
	w.tenant.remove(first.Claim)
	second := w.awaitSuccessor(first)
	w.await(func(context.Context) error { return developer("status").says(0, first.Volume.Name) })
	w.must(developer("undelete pvc/data --replace --yes").says(0, "Undeleted"))
	w.must(errors.Join(w.isBoundTo("data", first), w.hasData(second, second)(w.t.Context())))
}

func undeletedUnderItsPod(w *world) {
	b := w.bindWithData("data")
	pod := w.pod("node-a", using(b.Claim))
	w.tenant.remove(b.Claim)
	// With PV sync the host claim is Terminating too. That cannot be taken back, so the pod must go first.
	if w.setup.has(volumeSync) {
		w.host.awaitState(b.HostClaim, func() error { return same("it is Terminating", b.HostClaim.DeletionTimestamp != nil, true) })
		w.must(w.inspect("undelete pvc/data --yes -n "+w.namespace).says(1, "these pods must restart first: app"))
		w.tenant.remove(pod)
	}
	w.must(errors.Join(w.inspect("undelete pvc/data --yes -n "+w.namespace).says(0, "Undeleted"), w.isBoundTo("data", b)))
}

func undeletedAllAtOnce(w *world) {
	a, b, c := w.bindWithData("a"), w.bindWithData("b"), w.bindWithData("c")
	w.discard(manifest.Namespace(w.namespace))
	w.volbridge("undelete", "pvc/a", "pvc/b", "-n", w.namespace, "--yes")
	w.must(errors.Join(w.isBoundTo("a", a), w.isBoundTo("b", b), w.tenant.absent(c.Claim)(w.t.Context())))
	w.discard(manifest.Namespace(w.namespace))

	// With the virtual cluster's kubeconfig alone.
	w.await(func(context.Context) error {
		return w.inTenant("status -n "+w.namespace).says(0, "pvc/a", "pvc/b", "pvc/c")
	})
	w.must(w.inTenant("undelete --all --yes -n "+w.namespace).says(0, "Undeleted"))
	w.must(errors.Join(w.isBoundTo("a", a), w.isBoundTo("b", b), w.isBoundTo("c", c)))
}

// inTenant runs a command as the virtual cluster's administrator, who has no way to the host.
func (w *world) inTenant(line string) answer {
	w.t.Helper()
	return w.answerOf(w.bareCommand(w.t.Context(), line, "--kubeconfig", w.tenant.Admin.Kubeconfig))
}

func undeletedInANewNamespace(w *world) {
	b := w.bindWithData("data")
	w.discard(manifest.Namespace(w.namespace))
	w.tenant.create(manifest.Namespace(w.namespace))
	w.must(errors.Join(w.asDeveloper()("undelete pvc/data --yes").says(0, "Undeleted"), w.isBoundTo("data", b)))
}

func prunedByADeveloper(w *world) {
	developer := w.asDeveloper()
	b, other := w.bindWithData("data"), w.bindWithData("other")
	w.deleteKept(b)
	w.deleteKept(other)
	w.await(func(context.Context) error { return developer("status").says(0, b.Volume.Name) })
	w.must(errors.Join(developer("prune pvc/data").says(0, "DESTROYS", "--yes"), w.hasData(b, b)(w.t.Context())))
	w.must(developer("prune pvc/data --yes").says(0))
	w.awaitDestroyed(b)
	w.await(func(context.Context) error { return developer("undelete pvc/data").says(1, "no disk is kept") })
	w.must(w.hasData(other, other)(w.t.Context()))
}

func TestUndeleteTellsTheTruthWhileTheSyncerIsDown(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, theSuite.host)
	w.startWith(w.keeping("{for: 1h}"))
	developer := w.asDeveloper()
	kept, pruned := w.bindWithData("kept"), w.bindWithData("pruned")
	w.deleteKept(kept)
	w.deleteKept(pruned)
	w.await(func(context.Context) error { return developer("status").says(0, "pvc/kept", "pvc/pruned") })
	w.stop()

	// An hour's outage has this effect.
	w.must(w.tenant.Client.DeleteAllOf(t.Context(), &corev1.Event{}, client.InNamespace(w.namespace)))
	w.must(developer("undelete pvc/kept").says(0, kept.Volume.Name))

	w.volbridge("prune", "pvc/pruned", "-n", w.namespace, "--yes")
	w.awaitDestroyed(pruned)
	said := developer("undelete pvc/pruned --timeout 1s --yes")
	w.must(errors.Join(said.says(1, "the syncer has not answered"), hidesIn(said.stdout, "Undeleted")))
	w.startWith(w.keeping("{for: 1h}"))
	said = developer("undelete pvc/pruned --yes")
	w.must(errors.Join(said.says(1), hidesIn(said.stdout, "Undeleted")))
	w.must(errors.Join(developer("undelete pvc/kept --yes").says(0, "Undeleted"), w.isBoundTo("kept", kept)))
}
