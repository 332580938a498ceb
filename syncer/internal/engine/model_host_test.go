package engine_test

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/engine"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/metrics"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// The host controller is a second engine, with watches of its own. It is held to the syncer's promises, but for
// one thing: a syncer's order counts as its deletion, since that is when the tenant could last be asked.

// hostKeepsFor is the controller's --keep-for.
const hostKeepsFor = 2 * keptFor

// process is a running engine.
type process struct {
	engine   *engine.Engine
	clusters *cluster.Clusters
	ctx      context.Context
	stop     func()
}

func (m *model) start(clusters *cluster.Clusters) process {
	counts, err := metrics.New(nil, clusters.Kinds)
	m.violate(err)
	counts.Start(clusters)
	running := engine.New(clusters, &kinds.Evaluator{Kinds: clusters.Kinds, Env: clusters.Env}, slog.New(slog.DiscardHandler), counts)
	ctx, cancel := context.WithCancel(context.Background())
	go func() { _ = running.RunWithoutWorkers(ctx) }() // It ends only when it is stopped.
	synctest.Wait()
	return process{running, clusters, ctx, func() { cancel(); synctest.Wait() }}
}

func (m *model) hostEnv() *view.Env {
	env := view.NewHostEnv(hostKeepsFor)
	for _, d := range m.hostKinds {
		env.Access[d.Kind()] = view.Access{Wanted: true, Version: [2]string{view.Host: "v1"}, Read: true, Patch: true}
	}
	m.hostKinds.Watch(env)
	return env
}

func (m *model) stopController() {
	if m.controller != nil {
		m.controller.stop()
		m.controller = nil
	}
}

func (m *model) restartController() {
	m.stopController()
	m.writesLeft = -1
	host := &cluster.API{WithWatch: server{m: m, side: view.Host, ofController: true}, Side: view.Host, Kinds: m.hostKinds}
	m.controller = new(m.start(cluster.New(m.hostEnv(), nil, host)))
}

// whileControllerRuns makes a move one that does nothing without the controller.
func whileControllerRuns(do func(*model, int, int)) func(*model, int, int) {
	return func(m *model, x, y int) {
		if m.controller != nil {
			do(m, x, y)
		}
	}
}

func controllerDecides(m *model, x, y int) {
	if y < 4 {
		m.writesLeft = y
	}
	m.controller.engine.Next(m.controller.ctx, func(count int) int { return x % count })
	if m.writesLeft == 0 {
		m.restartController()
	}
	m.writesLeft = -1
}

// toggleController stops the controller, and now and then uninstalls it, or else starts it.
func toggleController(m *model, _, y int) {
	switch {
	case !m.setup.Controller:
	case m.controller == nil:
		m.restartController()
	case y < 8:
		m.stopController()
	default:
		m.stopController()
		m.release()
	}
}

// eachHostPair gathers every pair of the controller's, as things really are.
func (m *model) eachHostPair(do func(gather func() kind.Gathered, v view.View)) {
	v := view.View{Env: m.hostEnv(), Reader: reader{model: m, kinds: m.hostKinds, env: m.hostEnv()}}
	var pairs []view.Pair
	for ref, obj := range m.objects {
		if ref.Side == view.Host && v.Watches(view.Host, ref.Kind) {
			pairs = append(pairs, m.hostKinds.PairsOf(v, view.Host, obj)...)
		}
	}
	for _, pair := range slices.Compact(m.hostKinds.Sorted(pairs)) {
		do(func() kind.Gathered { return m.hostKinds.Of(pair.Kind).Gather(v, pair.Key) }, v)
	}
}

// release is `volbridge host release`.
func (m *model) release() {
	m.byController = true
	m.eachHostPair(func(gather func() kind.Gathered, v view.View) {
		for range 10 {
			p := gather().BeforeLeaving(v, false)
			if m.command(p.Writes); !p.Verdict.OK() {
				m.takeSnapshots()
			} else if !p.Recheck {
				return
			}
		}
		m.violate(errEndless)
	})
	m.byController = false
	for _, claim := range m.ourHostClaims() {
		if translate.CustodyOf(claim) != nil && claim.DeletionTimestamp == nil {
			m.violate(fmt.Errorf("host claim %s still waits for a controller that has been uninstalled", claim.Name))
		}
	}
}

// isInCustody reports whether the controller has held a volume.
func (m *model) isInCustody(volume *corev1.PersistentVolume) bool {
	record := m.env.Names.RecordOf(volume)
	return record != nil && record.InCustody && volume.Spec.PersistentVolumeReclaimPolicy == retain
}

// isNewOrder reports whether a write of the syncer's asks the controller to delete its object.
func isNewOrder(w plan.Write, before client.Object) bool {
	if w.Side != view.Host || w.Verb != plan.Change {
		return false
	}
	was, now := translate.OrderOn(before), translate.OrderOn(w.After)
	return now != nil && (was == nil || *was != *now)
}

// checkOrder holds an order against what the tenant has asked for, and needs.
func (m *model) checkOrder(w plan.Write, host *corev1.PersistentVolumeClaim) error {
	order, volume := translate.OrderOn(w.After), m.volume(view.Host, host.Spec.VolumeName)
	if volume != nil && host.Status.Phase == corev1.ClaimBound && translate.Referent(volume.Spec.ClaimRef).UID == host.UID {
		delete(m.keptUntil, volume.UID) // What was promised for an earlier claim or order has been used, or taken back.
	}
	claim := m.claim(view.Tenant, m.env.Names.RecordOf(host).Key())
	asked := claim != nil && claim.UID == m.env.Names.RecordOf(host).UID && claim.DeletionTimestamp != nil
	switch m.dismissed.Insert(host.UID); {
	case volume == nil:
	case order.Data == translate.KeepData:
		m.keptUntil[volume.UID] = time.Now().Add(hostKeepsFor)
	case order.Data != translate.DeleteData:
	case m.pruning:
	case !asked || inUse(m.pods, claim) && (translate.Heir(claim) == "" || order.KeepFor.Duration == 0):
		return fmt.Errorf("the deletion of host claim %s was ordered unasked", host.Name)
	case order.KeepFor.Duration == 0 && m.env.Names.RecordOf(volume) != nil && m.env.Names.RecordOf(volume).Held:
		// The controller sees for itself a volume that has a claim, waits for one, is kept or is retained, and hostsNeedFor holds it to that.
		unguarded := slices.DeleteFunc(m.onSameStorage(volume), func(other *corev1.PersistentVolume) bool {
			return other != volume && (m.holderOf(other) != nil || m.isWaiting(other) || time.Now().Before(m.keptUntil[other.UID]) || m.retained.Has(other.UID))
		})
		if need := m.tenantsNeedFor(volume, unguarded); need != "" {
			return fmt.Errorf("the deletion of the data of %s was ordered, though %s", volume.Name, need)
		}
	}
	if !asked || m.pruning {
		return nil
	}
	m.promiseToKeep(host, asked)
	if host.DeletionTimestamp != nil {
		return nil
	}
	return m.checkNoCopyWaits(claim)
}

// checkControllersWrite holds that the controller ends a claim or snapshot only on an order, or along with its namespace.
func (m *model) checkControllersWrite(w plan.Write, before client.Object) error {
	switch before := before.(type) {
	case nil:
	case *corev1.PersistentVolume:
		return m.checkHostVolumeWrite(w, before)
	case *corev1.PersistentVolumeClaim:
		if m.env.Names.RecordOf(before) == nil {
			return fmt.Errorf("host claim %s is not ours, and was written to", before.Name)
		}
	}
	if kind := w.Ref().Kind; w.Verb == plan.Delete && kind != contentKind && translate.OrderOn(before) == nil && !m.isNamespaceEnding() {
		return fmt.Errorf("the controller deleted %s with no order", w.Ref())
	}
	return nil
}

// checkController holds once nothing changes while the controller runs.
func (m *model) checkController() (err error) {
	if m.controller == nil {
		return nil
	}
	m.eachHostPair(func(gather func() kind.Gathered, _ view.View) {
		if writes := m.effective(gather().Decide()); len(writes) > 0 {
			err = fmt.Errorf("a wake-up was missed: nothing has the controller %s %s: %s", writes[0].Verb, writes[0].Ref(), writes[0].Why)
		}
	})
	for _, claim := range m.ourHostClaims() {
		volume := m.volume(view.Host, claim.Spec.VolumeName)
		if claim.Status.Phase == corev1.ClaimBound && claim.DeletionTimestamp == nil && volume != nil && !m.isInCustody(volume) {
			return fmt.Errorf("host claim %s is Bound to a disk that the controller does not hold", claim.Name)
		}
	}
	for _, claim := range m.claims(view.Tenant) {
		verdict := m.planFor(view.Pair{Kind: view.Claim, Key: client.ObjectKeyFromObject(claim)}).Verdict
		if verdict.Reason == plan.WaitForHostController && (m.env.Access[view.Volume].Read || !strings.Contains(verdict.Message, "cannot tell")) {
			return fmt.Errorf("claim %s waits for a controller that has nothing to do: %s", claim.Name, verdict.Text())
		}
	}
	return err
}

func hostNamespace() *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "home", Finalizers: []string{"kubernetes"}}}
}

func (m *model) isNamespaceEnding() bool {
	return m.objects[view.RefTo(view.Host, hostNamespace())].GetDeletionTimestamp() != nil
}

// deleteVirtualCluster is `vcluster delete`, `vcluster create` and, mostly, `volbridge recover`.
func deleteVirtualCluster(m *model, x, y int) {
	m.settle(false)
	disks := map[types.NamespacedName]string{}
	for _, claim := range m.claims(view.Tenant) {
		host := m.claim(view.Host, m.env.Names.HostKey(client.ObjectKeyFromObject(claim)))
		if host != nil && claim.DeletionTimestamp == nil && m.isSettledOn(claim, host.Spec.VolumeName) {
			disks[client.ObjectKeyFromObject(claim)] = host.Spec.VolumeName
		}
	}
	isFirstLoss := !slices.ContainsFunc(m.volumes(view.Host), func(volume *corev1.PersistentVolume) bool {
		return m.env.Names.RecordOf(volume) != nil && m.holderOf(volume) == nil
	})

	m.stop()
	m.delete(view.Host, hostNamespace())
	for i := len(m.ourHostClaims()); i > 0; i-- {
		hostDeletesClaim(m, i-1, 0)
	}
	for i := len(m.snapshots(view.Host)); i > 0; i-- {
		hostDeletesSnapshot(m, i-1, 0)
	}
	if x%2 == 0 {
		m.restartController()
	}
	for clock := -1; clock != m.clock && m.violation == nil; {
		clock = m.clock
		m.runHost()
		m.runController(func(int) int { return 0 })
	}
	if left := m.ourHostClaims(); len(left) > 0 {
		m.violate(fmt.Errorf("host claim %s keeps its namespace from going: %v", left[0].Name, left[0].Finalizers))
	}
	edit(&m.api, view.Host, hostNamespace(), func(namespace *corev1.Namespace) { namespace.Finalizers = nil })
	m.violate(m.create(view.Host, hostNamespace()))
	if m.loseDatastore(backup{}); y > 8 {
		return
	}

	m.settle(false)
	recoverOrphans(m, 0, 0)
	m.settle(false)
	for key, name := range disks {
		claim := m.claim(view.Tenant, key)
		if isFirstLoss && m.env.Access[view.Volume].Read && (claim == nil || !m.isSettledOn(claim, name)) {
			m.violate(fmt.Errorf("claim %s has not come back on %s: %s", key.Name, name, m.planFor(view.Pair{Kind: view.Claim, Key: key}).Verdict.Text()))
		}
	}
}

// runController lets the controller hear of everything, and act.
func (m *model) runController(pick func(count int) int) {
	if m.controller != nil {
		m.refreshWatches(true, everything)
		m.controller.work(pick)
	}
}

// work empties the queue, unless that fills as fast.
func (p process) work(pick func(count int) int) {
	for range 200 {
		if !p.engine.Next(p.ctx, pick) {
			return
		}
	}
}
