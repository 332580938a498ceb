package e2e

import (
	"context"
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

func nodeNames() []string { return []string{"node-a", "node-b", "node-c"} }

func TestSchedulerChoosesAStaticVolume(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, volumeSync, privateHost(t))
	w.startWith(manifest.VolumeSyncSettings, "--config", w.tempFile("scheduler.yaml", settingsFile("\nsync: {fromHost: {csiNodes: {enabled: true}}}")))
	w.awaitOffered(hostClasses()...)
	w.host.startScheduling()
	w.tenant.startScheduling()

	w.each(map[string]func(*world){
		"on the host":                 func(w *world) { w.podsGetTheVolumesOnTheirNodes(w.host) },
		"in the tenant":               func(w *world) { w.podsGetTheVolumesOnTheirNodes(w.tenant) },
		"a free volume of the host's": tenantsSchedulerFindsAHostVolume,
	})
}

// startScheduling gives a cluster three nodes, and Kubernetes' scheduler.
func (s side) startScheduling() {
	s.t.Helper()
	for _, name := range nodeNames() {
		node := manifest.Node(name, 1000)
		s.create(node)
		s.edit(node, func() { node.Spec.Taints = nil })
	}
	s.must(s.StartScheduler())
}

// scheduleOn has a cluster's scheduler place a pod that uses the tenant's claim, and that must run on the node.
func (w *world) scheduleOn(scheduler side, claim *corev1.PersistentVolumeClaim, node string) {
	w.t.Helper()
	if scheduler.Plane == w.host.Plane {
		claim = w.awaitHostClaim(claim)
	}
	pod := manifest.Pod(claim.Namespace, claim.Name, "", using(claim))
	pod.Spec.NodeSelector = map[string]string{corev1.LabelHostname: node}
	w.await(func(ctx context.Context) error { return scheduler.Create(ctx, pod) })
	scheduler.awaitState(pod, func() error { return errors.Join(same("node", pod.Spec.NodeName, node), scheduler.CheckAddOns()) })
}

func (w *world) podsGetTheVolumesOnTheirNodes(scheduler side) {
	class, volumes := w.staticClass(), map[string]*corev1.PersistentVolume{}
	for _, node := range nodeNames() {
		volumes[node] = w.staticVolume(node, class.Name)
		volumes[node].Spec.NodeAffinity = provisioner.NodeAffinity(node)
		w.tenant.create(volumes[node])
	}
	first, second := w.claim("first", manifest.Fitting(volumes["node-a"])), w.claim("second", manifest.Fitting(volumes["node-a"]))
	w.awaitHostClaim(first)
	w.stays(w.pending(first), w.pending(second))

	for node, claim := range map[string]*corev1.PersistentVolumeClaim{"node-c": first, "node-b": second} {
		w.scheduleOn(scheduler, claim, node)
		w.must(same("the volume", w.awaitBound(claim).Volume.Name, volumes[node].Name))
	}

	spare := w.awaitExported(volumes["node-a"])
	w.host.awaitState(spare, func() error { return same("the spare volume is reserved again", spare.Spec.ClaimRef != nil, true) })
}

func tenantsSchedulerFindsAHostVolume(w *world) {
	free, taken, immediate := w.staticVolume("free", lab.LocalClass), w.staticVolume("taken", lab.LocalClass), w.staticVolume("immediate", lab.RetainClass)
	free.Spec.NodeAffinity, taken.Spec.NodeAffinity = provisioner.NodeAffinity("node-b"), provisioner.NodeAffinity("node-a")
	w.host.create(immediate, free, taken)
	shown := volumeNamed(taken.Name)
	w.tenant.awaitPhase(shown, corev1.VolumeAvailable)
	w.must(hides(shown, taken.Spec.HostPath.Path))
	w.tenant.awaitPhase(volumeNamed(free.Name), corev1.VolumeAvailable)

	claim := w.claim("data", manifest.Fitting(free))
	w.stays(w.pending(claim), w.tenant.absent(volumeNamed(immediate.Name)))
	w.scheduleOn(w.tenant, claim, "node-b")
	w.must(same("the host volume", w.awaitBound(claim).HostVolume.UID, free.UID))

	w.host.create(manifest.Namespace(w.namespace))
	w.bindOnHost(manifest.Claim(w.namespace, "neighbour", manifest.Naming(taken)))
	w.tenant.awaitGone(shown)
}
