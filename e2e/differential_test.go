package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	diff "github.com/volbridge/volbridge/e2e/internal/differential"
	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

const (
	// seedsVariable asks for a longer search than the two seeds for each setup.
	seedsVariable = "DIFFERENTIAL_SEEDS"
	callsForASeed = 30
)

func TestTenantBehavesAsAPlainCluster(t *testing.T) {
	t.Parallel()
	seeds := 2
	if more, err := strconv.Atoi(os.Getenv(seedsVariable)); err == nil {
		seeds = more
	}
	plainCluster, host := side{checker{t}, hostWithAllKinds(t).Plane}, hostWithAllKinds(t)
	plainCluster.startScheduling()

	for i, setup := range makingVolumes() {
		t.Run(setup.String(), func(t *testing.T) {
			t.Parallel()
			w := idleWorld(t, setup, host)
			w.startWith(manifest.AbsentProvisionerSettings, w.settingsFlags("\n"+snapshotSync)...)
			w.awaitOffered(hostClasses()...)
			w.await(w.tenant.ServesSnapshots)
			w.tenant.startScheduling()
			all := map[string]func(*world){}
			for name, story := range stories() {
				all[name] = func(w *world) {
					c := w.compareWith(plainCluster.Plane)
					c.play(story(c.script)...)
				}
			}
			for seed := i * seeds; seed < (i+1)*seeds; seed++ {
				all[fmt.Sprint("seed ", seed)] = func(w *world) { w.compareWith(plainCluster.Plane).playRandom(uint64(seed)) }
			}
			w.each(all)
		})
	}
}

func hostWithAllKinds(t *testing.T) *lab.Host {
	t.Helper()
	host := privateHost(t)
	checker{t}.must(errors.Join(host.EnableSnapshots(t.Context()), host.Create(t.Context(), &storagev1.VolumeAttributesClass{
		ObjectMeta: metav1.ObjectMeta{Name: diff.AttributesClass}, DriverName: provisioner.Name, Parameters: map[string]string{provisioner.IOPSParameter: "500"},
	})))
	return host
}

func stories() map[string]func(diff.Script) []diff.Call {
	const retain, destroy = corev1.PersistentVolumeReclaimRetain, corev1.PersistentVolumeReclaimDelete
	return map[string]func(diff.Script) []diff.Call{
		"a disk is retained, used again and reclaimed": func(s diff.Script) []diff.Call {
			disk := diff.DiskOf("first")
			return []diff.Call{
				s.MakeClaim("first"), s.MakeClaim("clone", manifest.CloneOf("first")), s.Resize("first", "3Gi"),
				diff.SetPolicy(disk, retain), diff.Delete(s.Claim("first")), s.SetClaimRef(disk, "second"), s.MakeClaim("second"),
				diff.SetPolicy(disk, destroy), diff.Delete(s.Claim("second")),
			}
		},
		"a claim is deleted under its pod": func(s diff.Script) []diff.Call {
			return []diff.Call{
				s.MakeClaim("data", manifest.OfClass(lab.LocalClass)), s.MakePod("data", "node-b"), diff.Delete(s.Claim("data")),
				diff.SetPolicy(diff.DiskOf("data"), retain), diff.Delete(s.Pod("data")),
			}
		},
		"a volume is pointed away and back": func(s diff.Script) []diff.Call {
			disk := diff.DiskOf("data")
			return []diff.Call{s.MakeClaim("data"), s.SetClaimRef(disk, "other"), s.SetClaimRef(disk, "data"), diff.Delete(s.Claim("data"))}
		},
		"a class comes after its claim": func(s diff.Script) []diff.Call {
			return []diff.Call{
				s.MakeClaim("data", manifest.OfClass(s.Own("gold"))), s.MakeClass("gold", provisioner.Name, storagev1.VolumeBindingImmediate),
				diff.Delete(classNamed(s.Own("gold"))), s.Resize("data", "2Gi"), diff.Delete(s.Claim("data")),
			}
		},
		"volumes come after claims that nothing provisions": func(s diff.Script) []diff.Call {
			class := s.Own("share")
			return []diff.Call{
				s.MakeClass("share", manifest.AbsentProvisioner, storagev1.VolumeBindingImmediate), s.MakeClaim("plain", manifest.OfClass(class)),
				s.MakeVolume("tuned", class, "2Gi", "node-a", diff.TunedVolume), s.MakeVolume("plain", class, "3Gi", "node-a"), s.Resize("plain", "4Gi"),
				s.MakeClaim("named", manifest.OfClass(class), func(c *corev1.PersistentVolumeClaim) { c.Spec.VolumeName = s.Own("tuned") }),
				s.MakeClaim("tuned", manifest.OfClass(class), diff.Tuned),
			}
		},
		"a ready snapshot has an error for a while": func(s diff.Script) []diff.Call {
			return []diff.Call{
				s.MakeClaim("data"), s.MakeSnapshot("data"), diff.FailSnapshot("data", "the array is busy"), diff.FailSnapshot("data", ""), diff.Delete(s.Snapshot("data")),
			}
		},
		"replicas keep apart on local volumes": func(s diff.Script) []diff.Call {
			class := manifest.OfClass(s.Own("local"))
			return []diff.Call{
				s.MakeClass("local", manifest.NoProvisioner, storagev1.VolumeBindingWaitForFirstConsumer),
				s.MakeVolume("small", s.Own("local"), "1Gi", "node-a"), s.MakeVolume("medium", s.Own("local"), "2Gi", "node-a"),
				s.MakeVolume("large", s.Own("local"), "3Gi", "node-c"), s.MakeClaim("db-0", class), s.MakeClaim("db-1", class),
				s.MakePod("db-0", "node-a", asReplica), s.MakePod("db-1", "", asReplica),
			}
		},
	}
}

func asReplica(pod *corev1.Pod) {
	pod.Labels = map[string]string{"app": "db"}
	apart := corev1.PodAffinityTerm{LabelSelector: &metav1.LabelSelector{MatchLabels: pod.Labels}, TopologyKey: corev1.LabelHostname}
	pod.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{apart}}}
}

// comparison is one namespace on a plain cluster and in a tenant.
type comparison struct {
	checker
	script        diff.Script
	plain, tenant *diff.Cluster
}

func (w *world) compareWith(plainCluster *lab.Plane) comparison {
	w.t.Helper()
	w.must(plainCluster.Create(w.t.Context(), manifest.Namespace(w.namespace)))
	for _, plane := range []*lab.Plane{plainCluster, w.tenant.Plane} {
		side{w.checker, plane}.awaitExists(&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: w.namespace, Name: "default"}})
	}
	return comparison{w.checker, diff.Script{Namespace: w.namespace}, diff.NewCluster(plainCluster, w.namespace), diff.NewTenant(w.syncer, w.namespace)}
}

// play makes each call on both sides, and waits until the plain cluster is at rest and the tenant is like it.
func (c comparison) play(calls ...diff.Call) (state diff.State) {
	c.t.Helper()
	for _, call := range calls {
		c.t.Logf("%s: %s", c.script.Namespace, call.Name)
		onPlain, inTenant := call.Do(c.t.Context(), c.plain), call.Do(c.t.Context(), c.tenant)
		if strings.HasPrefix(call.Name, "create") && apierrors.IsInvalid(onPlain) {
			c.t.Fatalf("a manifest that both sides refuse compares nothing: %v", onPlain)
		}
		if (onPlain == nil) != (inTenant == nil) || apierrors.ReasonForError(onPlain) != apierrors.ReasonForError(inTenant) {
			c.t.Fatalf("the plain cluster answered %v, and the tenant %v", onPlain, inTenant)
		}
		c.await(func(ctx context.Context) (err error) {
			state, err = c.agree(ctx)
			return err
		})
	}
	return state
}

func (c comparison) agree(ctx context.Context) (diff.State, error) {
	want, err := c.plain.Read(ctx)
	if err := errors.Join(err, want.AtRest()); err != nil {
		return want, fmt.Errorf("on the plain cluster: %w", err)
	}
	got, err := c.tenant.Read(ctx)
	return want, errors.Join(err, diff.Compare(want, got, c.script.Namespace))
}

func (c comparison) playRandom(seed uint64) {
	c.t.Helper()
	dealer := diff.NewDealer(c.script, nodeNames(), seed)
	state := c.play(dealer.Opening()...)
	for range callsForASeed {
		state = c.play(dealer.Next(state))
	}
	c.holds(func(ctx context.Context) error {
		_, err := c.agree(ctx)
		return err
	})
}
