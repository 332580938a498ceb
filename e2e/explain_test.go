package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// awaitSameVerdict waits until explain says each phrase, and gives the very verdict that the syncer has told.
func (w *world) awaitSameVerdict(claim *corev1.PersistentVolumeClaim, reason string, phrases ...string) {
	w.t.Helper()
	w.await(w.tenant.inState(claim, func() error {
		told := condition(claim, syncedCondition)
		if told == nil || told.Reason != reason {
			return errors.New("the syncer has not said " + reason)
		}
		explained := w.inspect("explain pvc/"+claim.Name, "-n", w.namespace)
		explained.stdout = strings.Replace(explained.stdout, "Remedy:", "", 1)
		return explained.says(0, append(phrases, "("+reason+")", "Cause: "+told.Message)...)
	}))
}

func TestExplainNamesTheNearestClass(t *testing.T) {
	inShared(t, []setup{plain, underRole}, func(w *world) {
		claim := w.claim("data", manifest.OfClass("standrad"))
		w.awaitSameVerdict(claim, "ClassNotFound", "StorageClass standrad absent <- stuck here", `The nearest StorageClass that exists is "standard".`)
	})
}

func TestExplainGoesByTheSettingsGiven(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, theSuite.host)
	w.claim("withheld", manifest.OfClass(lab.LocalClass))
	w.claim("classless")
	onlyRetained := w.settingsFlags("\nsync: {fromHost: {storageClasses: {mappings: {byName: {retained: safe}}}}}")
	w.must(w.inspect("explain pvc withheld classless -n "+w.namespace, onlyRetained...).says(0,
		"(ClassNotFound)", "StorageClass local not offered <- stuck here", `The host cluster has a StorageClass "local"`,
		"(NoDefaultClass)", "StorageClass - none <- stuck here"))
	w.must(w.inspect("explain pvc", w.settingsFlags("\nsync: {toHost: {persistentVolumeClaims: {enabled: false}}}")...).says(0,
		"pvc/classless -n "+w.namespace+": Stuck (SyncOff)", "Set sync.toHost.persistentVolumeClaims.enabled to true."))

	w.awaitExplained("pvc/classless", "Stuck (SyncerNotRunning)", "volbridge run")

	library := w.syncer.HostClaim(manifest.Claim(w.namespace, "library"))
	lending := w.settingsFlags(fmt.Sprintf("\nsync: {fromHost: {persistentVolumeClaims: {enabled: true, mappings: {byName: {%s/%s: %s/library}}}}}",
		library.Namespace, library.Name, w.namespace))
	w.must(w.inspect("explain pvc/library -n "+w.namespace, lending...).says(0, "(NotLent)", library.Name+" absent <- stuck here"))
	w.host.create(manifest.Claim(library.Namespace, library.Name, manifest.OfClass(lab.LocalClass)))
	w.must(w.inspect("status pvc/library --wait --timeout 0 -n "+w.namespace, lending...).says(1, library.Name+" Pending, 1Gi", "is lent by the host"))

	reader, err := w.host.AddServiceAccount(t.Context(), client.ObjectKey{Namespace: w.syncer.HostNamespace, Name: "reader"}, readingClaims())
	w.must(err)
	w.must(w.inspect("explain pvc", "--host-as", reader.User).says(0, "Stuck (RightMissing)", "Grant it"))
	w.must(same("writes", w.writes().since(writeLog{}), nil))
}

func readingClaims() []rbacv1.PolicyRule {
	return []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"persistentvolumeclaims"}, Verbs: []string{"get", "list", "watch"}}}
}

func TestExplainDoesNotBlameTheSyncerForAReadersRights(t *testing.T) {
	inShared(t, []setup{underRole}, func(w *world) {
		w.bind("data", manifest.OfClass(lab.DefaultClass))
		reader, err := w.host.AddServiceAccount(w.t.Context(), client.ObjectKey{Namespace: w.syncer.HostNamespace, Name: w.unique("reader")}, readingClaims())
		w.must(err)
		w.await(w.prints("explain pvc/data -n "+w.namespace, []string{"--host-kubeconfig", reader.Kubeconfig},
			": Settled", "(stand-in)", "not seen", "may only read the host"))
	})
}

func TestExplainFollowsAClaimToItsNode(t *testing.T) {
	inShared(t, []setup{plain}, func(w *world) {
		claim := w.claim("data", manifest.OfClass(lab.LocalClass))
		w.awaitExplained("pvc/data", "Idle (WaitForFirstConsumer)", "node - none yet <- waits here", "wait_until_bound = false", "No pod uses the PVC yet.")
		pinned := w.podNamed("pinned", "node-b", using(claim))
		w.awaitExplained("pvc/data", "Stuck (WaitForFirstConsumer)", "pod pinned sets spec.nodeName", "nodeSelector")
		w.must(w.tenant.Client.Delete(w.t.Context(), pinned, client.GracePeriodSeconds(0)))

		w.tenant.schedule(claim, provisioner.NodeWithoutPath)
		w.awaitSameVerdict(claim, "HostProvisionerFailed", provisioner.NoPathMessage,
			"node "+provisioner.NodeWithoutPath+" selected for the first pod <- stuck here", "Storage follows the first pod")

		w.tenant.schedule(claim, "node-b")
		w.awaitBound(claim)
		w.pod("node-c", using(claim))
		// With no name too, though the syncer has nothing to say of this claim.
		w.awaitExplained("", "pvc/data -n "+w.namespace+": Stuck (NodeConflict)", "node node-b holds the data <- stuck here",
			"The data lies on node-b, where pod app cannot run: it is assigned to node node-c.")
	})
}

func TestExplainAHostThatIsSlowOrFull(t *testing.T) {
	t.Parallel()
	w := idleWorld(t, plain, privateHost(t))
	w.host.create(manifest.Class("silent", "nobody.example.com"))
	w.startWith("", "--leader-elect")
	w.awaitOffered("silent", lab.DefaultClass)

	w.claim("unanswered", manifest.OfClass("silent"))
	w.awaitExplained("pvc/unanswered", "Working (Provisioning)", `provisioner "nobody.example.com" has not answered`, "none yet <- waits here")

	// No resizer serves this volume, so the test plays its part.
	volume := manifest.CSIVolume("by-hand", "silent", "nobody.example.com", "disk-1")
	claim := manifest.Claim(w.namespace, "growing", manifest.Naming(volume))
	w.host.create(volume)
	w.tenant.create(claim)
	hostClaim := w.awaitBound(claim).HostClaim
	w.request(claim, "4Gi")
	w.awaitExplained("pvc/growing", "Working (Resizing)", "has not grown the PVC from 3Gi to 4Gi")
	w.host.editStatus(hostClaim, func() {
		hostClaim.Status.Conditions = []corev1.PersistentVolumeClaimCondition{{Type: corev1.PersistentVolumeClaimFileSystemResizePending, Status: corev1.ConditionTrue}}
	})
	w.awaitExplained("pvc/growing", "Idle (Resizing)", "Start or restart a pod")
	pod := w.pod("node-a", using(claim))
	w.tenant.editStatus(pod, func() { pod.Status.Phase = corev1.PodRunning })
	w.awaitExplained("pvc/growing", "Working (Resizing)", "grows its file system while pod app runs")

	const words = "exceeded quota: storage"
	w.host.create(&corev1.ResourceQuota{
		ObjectMeta: metav1.ObjectMeta{Namespace: w.syncer.HostNamespace, Name: "storage"},
		Spec:       corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourceRequestsStorage: manifest.Storage("6Gi")[corev1.ResourceStorage]}},
	})
	w.awaitHostRefuses(words, manifest.OfSize("5Gi"))
	// With no syncer to try, only a dry run can tell.
	w.stop()
	w.claim("large", manifest.OfSize("5Gi"))
	w.request(claim, "20Gi")
	w.awaitExplained("pvc/large", "Stuck (HostRefused)", "refused to create the PVC", words, "No syncer has held the lease")
	w.awaitExplained("pvc/growing", "Stuck (HostRefused)", "refused to change the PVC", words)
}

func TestExplainQuotesTheHostsAdmission(t *testing.T) {
	inShared(t, []setup{plain}, func(w *world) {
		const words = "claims of this team are on hold"
		onHold := manifest.Labelled("team", w.namespace)
		w.host.create(denyClaims(w.unique("hold"), map[string]string{"team": w.namespace}, words))
		w.awaitHostRefuses(words, onHold)
		w.awaitSameVerdict(w.claim("data", onHold), "HostRefused", words, "absent <- stuck here")
	})
}

func TestExplainListsWhyEachVolumeDoesNotFit(t *testing.T) {
	inShared(t, []setup{volumeSync}, func(w *world) {
		class := w.staticClass()
		small, unlabelled, taken := w.staticVolume("small", class.Name), w.staticVolume("unlabelled", class.Name), w.staticVolume("taken", class.Name)
		small.Labels, small.Spec.Capacity = map[string]string{"tier": "gold"}, manifest.Storage("1Gi")
		w.tenant.create(taken)
		holder := w.bind("holder", manifest.Naming(taken))
		w.tenant.create(small, unlabelled)

		picky := w.claim("picky", manifest.Fitting(unlabelled), func(claim *corev1.PersistentVolumeClaim) {
			claim.Spec.Selector = &metav1.LabelSelector{MatchLabels: small.Labels}
		})
		w.awaitSameVerdict(picky, "NoVolumeFits", "PV - none yet <- stuck here",
			"PV "+small.Name+": its capacity 1Gi is less than 3Gi.",
			"PV "+unlabelled.Name+": its labels do not match the selector tier=gold.")

		second := w.claim("second", manifest.Naming(taken))
		w.awaitSameVerdict(second, "Crossed", "holds the data of PVC "+w.namespace+"/holder")
		w.tenant.remove(holder.Claim)
		w.awaitSameVerdict(second, "VolumeUnavailable", "PV "+taken.Name+" Released, 3Gi, Retain <- stuck here")

		absent := w.claim("absent", manifest.Naming(w.staticVolume("absent", class.Name)))
		w.awaitSameVerdict(absent, "VolumeUnavailable", "PV "+absent.Spec.VolumeName+" absent <- stuck here")
	})
}

func TestExplainVolumesAndClasses(t *testing.T) {
	inShared(t, []setup{volumeSync}, func(w *world) {
		volume := manifest.HostPathVolume(w.unique("outside"), w.unique("manual"), "/var/outside")
		class := manifest.Class(w.unique("foreign"), "other.example.com")
		w.tenant.create(volume, class)
		objects := "explain pv/" + volume.Name + " sc/" + class.Name
		phrases := []string{
			"pv/" + volume.Name + ": Stuck (PolicyRefused)", "policy.allowedHostPaths",
			"sc/" + class.Name + ": Stuck (PolicyRefused)", "policy.allowedProvisioners",
		}
		w.must(w.inspect(objects+" sc/standard").says(0, append(phrases, "sc/standard: Settled")...))
		w.await(func(ctx context.Context) error {
			return w.answerOf(w.bareCommand(ctx, objects, "--kubeconfig", w.syncer.TenantIdentity.Kubeconfig)).says(0, phrases...)
		})

		// Someone who gives no settings gets the syncer's.
		w.must(w.answerOf(w.bareCommand(w.t.Context(), objects, w.syncer.ClusterFlags()...)).says(0, phrases...))
		// Where no syncer has published any, they must not be told, with no more said, that a sync is off.
		unpublished := w.bareCommand(w.t.Context(), objects, append(w.syncer.ClusterFlags(), "--name", "another")...)
		w.must(w.answerOf(unpublished).says(0, "Stuck (SyncOff)", "SyncOff goes by the default settings"))
	})
}

func TestExplainANameThatIsTaken(t *testing.T) {
	inShared(t, []setup{plain}, func(w *world) {
		claim := manifest.Claim(w.namespace, "data")
		theirs := w.syncer.HostClaim(claim)
		w.host.create(manifest.Claim(theirs.Namespace, theirs.Name))
		w.tenant.create(claim)
		w.awaitSameVerdict(claim, "NameTaken", theirs.Name+" someone else's <- stuck here")
	})
}

func TestExplainResizes(t *testing.T) {
	inShared(t, []setup{plain}, func(w *world) {
		b := w.bind("data", manifest.OfClass(lab.DefaultClass))
		w.request(b.Claim, "200Gi")
		w.awaitSameVerdict(b.Claim, "ResizeFailed", provisioner.TooLargeMessage, "Bound, 1Gi of 200Gi asked for <- stuck here")
	})
}

func TestExplainSaysWhoHoldsADeletionAndWhatBecomesOfTheData(t *testing.T) {
	inShared(t, []setup{plain}, func(w *world) {
		doomed := w.bind("doomed", manifest.OfClass(lab.DefaultClass))
		w.pod("node-a", using(doomed.Claim))
		kept := w.bind("kept", manifest.OfClass(lab.RetainClass), func(claim *corev1.PersistentVolumeClaim) {
			claim.Finalizers = []string{"backup.example.com/hold"}
		})
		w.tenant.remove(doomed.Claim, kept.Claim)

		w.awaitExplained("pvc/doomed", "(InUse)", "Terminating, 1Gi <- waits here", "Pod app uses the PVC",
			"Finalizer kubernetes.io/pvc-protection is the controller manager's", "the host deletes the disk and its data")
		w.awaitExplained("pvc/kept", "(InUse)", "belongs to the controller of backup.example.com", "the disk and its data are kept")
	})
}

func TestExplainLostClaimsAndOrphans(t *testing.T) {
	inShared(t, []setup{plain}, func(w *world) {
		lost := w.bind("lost")
		w.host.remove(lost.HostClaim)
		w.host.awaitGone(lost.HostClaim)
		w.awaitSameVerdict(lost.Claim, "Lost", lost.HostClaim.Name+" absent <- stuck here")

		// The syncer waits for the other finalizer, and then all of them are removed by force.
		orphan := w.bind("orphan")
		w.tenant.edit(orphan.Claim, func() { orphan.Claim.Finalizers = append(orphan.Claim.Finalizers, "example.com/hold") })
		w.forget(orphan.Claim)
		w.awaitExplained("pvc/orphan", "Orphaned (Orphan)", "/orphan absent <- stuck here",
			"`volbridge recover pvc/orphan -n "+w.namespace+"` would bring the PVC back on PV "+orphan.Volume.Name)
	})
}

func TestExplainWithOnlyTheTenantsKubeconfig(t *testing.T) {
	inShared(t, []setup{plain}, func(w *world) {
		claim := w.claim("data", manifest.OfClass("standrad"))
		w.awaitProblem(claim, "standrad")
		developer, err := w.tenant.AddServiceAccount(w.t.Context(), client.ObjectKey{Namespace: w.namespace, Name: "developer"}, readingClaims())
		w.must(err)
		explain := func(kubeconfig string) answer {
			cmd := w.bareCommand(w.t.Context(), "explain pvc/data -n "+w.namespace)
			cmd.Env = append(cmd.Env, "KUBECONFIG="+kubeconfig)
			return w.answerOf(cmd)
		}
		always := []string{"Stuck (ClassNotFound)", condition(claim, syncedCondition).Message, "host PVC - not seen", "what the syncer last told"}
		w.must(explain(w.syncer.TenantIdentity.Kubeconfig).says(0, append(always, `nearest StorageClass that exists is "standard"`)...))
		w.must(explain(developer.Kubeconfig).says(0, append(always, "may not list StorageClasses, PVs", "pods in namespace "+w.namespace+" could not be seen")...))

		kubeconfig, err := clientcmd.LoadFromFile(developer.Kubeconfig)
		w.must(err)
		kubeconfig.Contexts[kubeconfig.CurrentContext].Namespace = w.namespace
		text, err := clientcmd.Write(*kubeconfig)
		w.must(err)
		piped := w.bareCommand(w.t.Context(), "status --kubeconfig /dev/stdin")
		piped.Stdin = bytes.NewReader(text)
		w.must(w.answerOf(piped).says(0, "pvc/data - Pending 1Gi standrad - ClassNotFound", "Only the PVCs in namespace "+w.namespace))
	})
}

func TestExplainEscapesControlCharacters(t *testing.T) {
	inShared(t, []setup{plain}, func(w *world) {
		w.claim("data", manifest.Annotated(corev1.BetaStorageClassAnnotation, "fast\x1b[2J\nRemedy:\u202e"))
		for _, line := range []string{"explain", "explain -o json", "explain -o yaml", "status -o wide"} {
			got := w.inspect(line, "-n", w.namespace)
			w.must(got.says(0, "[2J"))
			if strings.ContainsAny(got.stdout, "\x1b\u202e") || strings.Contains(got.stdout, "\nRemedy:\\u") {
				w.t.Errorf("%s lets a user's control characters through: %q", line, got.stdout)
			}
		}
	})
}

func TestNamesAreSuggestedAndCompleted(t *testing.T) {
	inShared(t, []setup{plain}, func(w *world) {
		w.claim("orders", manifest.OfClass(lab.LocalClass))
		w.must(w.inspect("explain pvc/order -n "+w.namespace).says(1, `the virtual cluster has no PVC "order"`, `did you mean "orders"?`))

		completer := filepath.Join(w.t.TempDir(), "kubectl_complete-volbridge")
		w.must(os.Symlink(theSuite.binary, completer))
		for line, want := range map[string]string{
			"-n " + w.namespace + " pvc/o": "pvc/orders\n:4\n",
			"-n " + w.namespace + " pvc o": "orders\n:4\n",
			"sc/stand":                     "sc/standard\n:4\n",
			"-n " + w.namespace:            w.namespace + "\n:4\n",
		} {
			// A completion gives up on a slow cluster, and offers nothing.
			w.await(func(ctx context.Context) error {
				cmd := w.bareCommand(ctx, "explain --kubeconfig "+w.syncer.TenantIdentity.Kubeconfig+" "+line)
				cmd.Path, cmd.Args[0] = completer, completer
				return same("the completions of "+line, w.answerOf(cmd).stdout, want)
			})
		}
	})
}
