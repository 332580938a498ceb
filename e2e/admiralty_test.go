package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// These replay Admiralty 0.17. Its scheduler in the source is Kubernetes' own as far as volumes go, and has one node for each target.

const (
	providerLabel = "virtual-kubelet.io/provider"
	targetLabel   = "multicluster.admiralty.io/cluster-target-name"
)

// targetSettings is the recipe of docs/guides/admiralty.md.
func (w *world) targetSettings(name string, hasVirtualNode bool) string {
	text := fmt.Sprintf(`
naming: same
sync:
  toHost:
    persistentVolumeClaims:
      selector:
        matchExpressions: [{key: %s, operator: In, values: [%s, both]}]
  fromHost:
    storageClasses:
      mappings:
        byName: {local: at-%[2]s, standard: standard-at-%[2]s, retained: anywhere}`, followLabel, name)
	if hasVirtualNode {
		text += fmt.Sprintf("\n    virtualNode: {labels: {%s: %s}}", targetLabel, name)
	}
	if name == "east" {
		text += fmt.Sprintf("\n    persistentVolumeClaims: {enabled: true, mappings: {byName: {%s/lent: %[1]s/lent}}}", w.namespace)
	}
	return settingsFile(text)
}

func TestTwoTargetsServeOneSource(t *testing.T) {
	t.Parallel()
	east := idleWorld(t, withBinder|sameNames, theSuite.host)
	west := east.withAnotherHost(privateHost(t))
	targets := map[string]*world{"east": east, "west": west}
	for name := range targets {
		east.addVirtualNode(name)
	}
	east.must(east.tenant.StartScheduler())

	east.bindOnHost(manifest.Claim(east.namespace, "lent"))
	lent := manifest.Claim(east.namespace, "lent")
	east.startWith(east.targetSettings("east", false))
	early := east.claim("early", manifest.OfClass("at-east"), manifest.Labelled(followLabel, "east"))
	east.run("with no setting, the pod fits a node that stands for a cluster", func(w *world) {
		w.await(w.hasProblem(early, "WaitForFirstConsumer", "no-reservation", copyProvisioner))
		w.host.schedule(w.awaitHostClaim(early), "node-a")
		w.must(hides(w.awaitBound(early).Volume, "node-a"))
		w.awaitBound(lent)
		w.awaitPlaced(w.proxyPod(early, "east"), "east")
	})

	east.stop()
	for name, w := range targets {
		w.startWith(w.targetSettings(name, true))
	}
	east.run("a volume that was shown before is tied to its target", func(w *world) {
		for _, claim := range []*corev1.PersistentVolumeClaim{early, lent} {
			w.await(func(ctx context.Context) error {
				b, err := w.syncer.ReadBinding(ctx, claim)
				if err != nil {
					return err
				}
				return same("its nodes", b.Volume.Spec.NodeAffinity.Required.NodeSelectorTerms, []corev1.NodeSelectorTerm{{
					MatchExpressions: []corev1.NodeSelectorRequirement{{Key: targetLabel, Operator: corev1.NodeSelectorOpIn, Values: []string{"east"}}},
				}})
			})
			w.must(errors.Join(w.tenant.kept(claim)(t.Context()), w.tenant.noEvent(claim, "lost")(t.Context())))
		}
	})

	bindings := map[*world][]lab.Binding{}
	for name, w := range targets {
		w.run("the pod follows its data to "+name, func(sub *world) {
			b := sub.bindWithData(name, manifest.OfClass("standard-at-"+name), manifest.Labelled(followLabel, name))
			sub.awaitPlaced(sub.proxyPod(b.Claim, ""), name)
			bindings[w] = append(bindings[w], b)
		})
	}

	west.run("no-reservation", func(w *world) {
		claim := w.claim("late", manifest.OfClass("at-west"), manifest.Labelled(followLabel, "west"))
		pod, hostClaim := w.proxyPod(claim, ""), w.awaitHostClaim(claim)
		w.await(w.tenant.selects(claim, virtualNode("west")))
		w.holds(w.host.selects(hostClaim, ""))
		w.host.schedule(hostClaim, "node-b")
		w.awaitPlaced(pod, "west")
		b := w.awaitBound(claim)
		w.must(same("the host volume's node", b.HostVolume.Spec.NodeAffinity, provisioner.NodeAffinity("node-b")))
		w.mentions(w.volbridge("explain", "pvc/late", "-n", w.namespace), "Settled", "node-b")
		bindings[west] = append(bindings[west], b)
	})

	east.run("one of two gets a claim that both select", func(w *world) {
		claim := w.claim("contested", manifest.OfClass("anywhere"), manifest.Labelled(followLabel, "both"))
		w.tenant.awaitVolume(claim)
		winner, loser := east.in(w.t), west.in(w.t)
		if winner.isBound(claim)(t.Context()) != nil {
			winner, loser = loser, winner
		}
		winner.awaitBound(claim)
		w.awaitWarning(claim, "OtherSyncer", winner.syncer.Name)
		w.must(loser.host.absent(loser.syncer.HostClaim(claim))(t.Context()))
	})

	east.run("neither writes for what is the other's", func(w *world) {
		unserved := w.claim("unserved", manifest.OfClass("missing"), manifest.Labelled(followLabel, "both"))
		stuck := w.claim("stuck", manifest.OfClass("missing"), manifest.Labelled(followLabel, "west"))
		w.awaitProblem(unserved, "does not exist")
		w.awaitWarning(stuck, "NotSelected")
		east.awaitQuiet()
		west.awaitQuiet()
		w.must(w.hasProblem(stuck, "ClassNotFound")(t.Context()))
		status := w.volbridge("status")
		w.mentions(lineAbout(status, "pvc/west"), "OtherSyncer")
		w.must(errors.Join(hidesIn(status, "SyncOff"), hidesIn(status, "Lost")))
		for _, b := range bindings[west] {
			isAboutIt := func(r lab.Request) bool { return r.Name == b.Volume.Name }
			w.must(errors.Join(same("east wrote to west's volume", slices.ContainsFunc(east.writes().tenant, isAboutIt), false), w.tenant.kept(b.Volume)(t.Context())))
		}
	})

	east.run("release and deletions keep to their own", func(w *world) {
		w.stop()
		w.volbridge("release", "--yes")
		for _, b := range bindings[west] {
			w.tenant.remove(manifest.Pod(w.namespace, b.Claim.Name, "", using(b.Claim)), b.Claim)
			west.in(w.t).awaitNothingLeft(b)
		}
		w.startWith(w.targetSettings("east", true))
		for _, b := range bindings[east] {
			w.tenant.awaitState(b.Claim, func() error { return same("it is held", slices.Contains(b.Claim.Finalizers, syncFinalizer), true) })
			w.tenant.remove(manifest.Pod(w.namespace, b.Claim.Name, "", using(b.Claim)), b.Claim)
			w.awaitNothingLeft(b)
		}
	})

	east.run("each syncer has its own guard for the volumes that it replaces", func(w *world) {
		isGuard := func(r lab.Request) bool { return r.Resource == "validatingadmissionpolicies" }
		raised := slices.IndexFunc(w.writes().tenant, isGuard)
		w.must(same("it has raised one", raised >= 0, true))
		name := w.writes().tenant[raised].Name
		w.tenant.awaitGone(&admissionv1.ValidatingAdmissionPolicy{ObjectMeta: metav1.ObjectMeta{Name: name}})
		asked, err := w.tenant.Requests(west.syncer.TenantIdentity.User)
		w.must(errors.Join(err, same("the other has touched it", slices.ContainsFunc(asked, func(r lab.Request) bool { return r.Name == name }), false)))
	})
}

// withAnotherHost returns the world of a second syncer for the same tenant and namespace, which has not been started.
func (w *world) withAnotherHost(host *lab.Host) *world {
	w.t.Helper()
	syncer, err := theSuite.lab.NewSyncer(w.t.Context(), lab.SyncerOptions{Binary: theSuite.binary, Host: host, Tenant: w.tenant.Plane, Name: theSuite.uniqueName("vc")})
	w.must(err)
	other := *w
	other.syncer, other.host.Plane, other.disks = syncer, host.Plane, host.Disks
	other.stopAtEnd(syncer)
	other.host.create(manifest.Namespace(w.namespace))
	return &other
}

func virtualNode(target string) string { return "admiralty-" + target }

// addVirtualNode gives the source a node for a target, and a class of its own: east's is as earlier guides had it.
func (w *world) addVirtualNode(target string) {
	w.t.Helper()
	node, class := manifest.Node(virtualNode(target), 1000), manifest.StaticClass("at-"+target)
	node.Labels = map[string]string{providerLabel: "admiralty", targetLabel: target}
	if target != "east" {
		class.Provisioner = copyProvisioner
		class.AllowedTopologies = []corev1.TopologySelectorTerm{{MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{{Key: targetLabel, Values: []string{target}}}}}
	}
	w.tenant.create(node, class)
	w.tenant.edit(node, func() { node.Spec.Taints = nil })
}

// proxyPod creates the pod of a claim in the source. With a target, it may choose no other.
func (w *world) proxyPod(claim *corev1.PersistentVolumeClaim, target string) *corev1.Pod {
	w.t.Helper()
	pod := manifest.Pod(claim.Namespace, claim.Name, "", using(claim))
	if target != "" {
		pod.Spec.NodeSelector = map[string]string{targetLabel: target}
	}
	w.await(func(ctx context.Context) error { return w.tenant.Create(ctx, pod) })
	return pod
}

func (w *world) awaitPlaced(pod *corev1.Pod, target string) {
	w.t.Helper()
	w.tenant.awaitState(pod, func() error { return same("node", pod.Spec.NodeName, virtualNode(target)) })
}
