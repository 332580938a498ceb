package engine_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

var errEndless = errors.New("the syncer never stops writing")

// setup is what stays the same for one run of the model.
type setup struct {
	Binder bool
	// Reach is what the syncer may do with host volumes: "none", "read", "patch" or "sync".
	Reach string
	// KeepDeleted is the setting.
	KeepDeleted config.KeepDeleted
	// Controller says that the host has the host controller, though that may be down or uninstalled for a while.
	Controller bool
	// Admission has the syncer's webhook give new claims the finalizer.
	Admission bool
	// EchoFirst has the watch bring each of the syncer's writes before its answer does.
	EchoFirst bool
	// DropsLabel has the host drop a label from each claim, so that some writes change nothing.
	DropsLabel bool
	// Webhooks can break any promise but one: that the writes end.
	Webhooks []webhook
}

// model is two clusters, the real engine with watches that lag, and a record of what the tenant really asked for.
// It runs on a fake clock, and on one goroutine but for the engine's watches.
type model struct {
	api
	setup setup
	kinds kind.Table
	env   *view.Env
	pods  []corev1.Pod

	// process is the syncer. controller is nil while that is down, and byController says that the writes are its own.
	process
	controller   *process
	hostKinds    kind.Table
	byController bool
	watches      sync.Map
	// writesLeft counts down to the syncer's death, unless it is negative. retrying says that a write has failed.
	writesLeft int
	retrying   bool

	backup backup
	// hadData holds the tenant's claims and snapshots that the syncer has shown Bound, Lost or ready.
	hadData sets.Set[types.UID]
	// retained holds the host volumes that the tenant last wanted kept.
	retained sets.Set[types.UID]
	// dismissed holds the host claims and snapshots that their owner, the tenant or the host's administrator, deleted.
	dismissed sets.Set[types.UID]
	// lastPolicyWrite holds, for each host volume, when the syncer last served a request for a policy.
	lastPolicyWrite map[types.UID]int
	// backedUp holds the host snapshots that a backup has retained, each with the tenant's snapshot that it did so through.
	backedUp map[types.UID]types.UID
	// handles holds the host snapshot behind each handle that the tenant has been shown.
	handles map[string]types.UID
	// snapshotData holds the driver's handle for each host snapshot.
	snapshotData map[types.UID]string
	// expired holds the host snapshots that the syncer has deleted.
	expired sets.Set[types.UID]
	// seenPolicy is what the host's snapshot controller last saw of each content.
	seenPolicy map[types.UID]snapshotv1.DeletionPolicy
	// keptUntil holds, for each host volume of a deleted claim, and each host snapshot, the time before which it must not be destroyed.
	keptUntil map[types.UID]time.Time
	// twins holds the storage that each of the tenant's volumes on another's handle stands for.
	twins map[types.UID]string
	// wasNeverBound holds the host claims that were let go before they had a disk.
	wasNeverBound sets.Set[types.UID]
	// ownership is what the Lease says, and pruning that the writes are those of a prune.
	ownership disk.Ownership
	pruning   bool
	// granted are the rights that the syncer has unless they have been taken away.
	granted map[view.Kind]view.Access

	trace     []string
	violation error
}

type backup struct {
	objects objects
	hadData sets.Set[types.UID]
}

func (m *model) takeBackup() backup { return backup{maps.Clone(m.objects), m.hadData.Clone()} }

func newModel(s setup, table kind.Table) *model {
	settings := config.Default()
	settings.Sync.ToHost.PersistentVolumes.Enabled, settings.Sync.ToHost.VolumeSnapshots.Enabled = s.Reach == "sync", true
	settings.Policy.AllowedDrivers, settings.Policy.KeepDeleted = []string{driver}, s.KeepDeleted
	env, err := view.NewEnv("vc", "home", settings, 34)
	if err != nil {
		panic(err)
	}
	env.Names.ControlPlane = "first"
	served := func(read, write bool) view.Access {
		return view.Access{Wanted: true, Version: [2]string{"v1", "v1"}, Read: read, Patch: write, Make: write}
	}
	reached := served(s.Reach != "none", s.Reach == "sync")
	env.Access = map[view.Kind]view.Access{
		view.Claim: served(true, true), snapshotKind: served(true, true), view.Class: served(true, false), view.Volume: reached, contentKind: reached,
	}
	if s.Reach == "patch" {
		reached.Patch = true
		env.Access[view.Volume] = reached
	}
	table.Watch(env)

	m := &model{
		api: api{objects: objects{}}, setup: s, kinds: table, env: env, hostKinds: kinds.HostTable(), granted: env.Access, process: process{stop: func() {}},
		retained: sets.New[types.UID](), dismissed: sets.New[types.UID](), hadData: sets.New[types.UID](),
		lastPolicyWrite: map[types.UID]int{}, keptUntil: map[types.UID]time.Time{}, backedUp: map[types.UID]types.UID{},
		twins: map[types.UID]string{}, wasNeverBound: sets.New[types.UID](),
		handles: map[string]types.UID{}, snapshotData: map[types.UID]string{}, expired: sets.New[types.UID](), seenPolicy: map[types.UID]snapshotv1.DeletionPolicy{},
	}
	if s.DropsLabel {
		m.admit = func(side view.Side, obj client.Object) {
			if side == view.Host {
				delete(obj.GetLabels(), teamLabel)
			}
		}
	}
	standard := newClass("standard", destroy)
	standard.Annotations = map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}
	neighbours := newClaim("neighbour", new("standard"))
	neighbours.Namespace = "home"
	for _, obj := range []client.Object{hostNamespace(), standard, newClass("retained", retain), newClass(sharedClass, destroy), neighbours, newVolume("free", "", retain)} {
		m.violate(m.create(view.Host, obj))
	}
	m.runHost()
	m.runHost()
	if m.restart(); s.Controller {
		m.restartController()
	}
	return m
}

// restart is kill -9, and a new syncer that lists both clusters.
func (m *model) restart() {
	m.stop()
	if m.writesLeft = -1; m.controller == nil {
		m.changes = nil
	}
	connect := func(side view.Side) *cluster.API {
		return &cluster.API{WithWatch: server{m: m, side: side}, Side: side, Kinds: m.kinds}
	}
	clusters := cluster.New(m.env, connect(view.Tenant), connect(view.Host))
	clusters.ReadOwnership = func(context.Context) (disk.Ownership, error) { return m.ownership, nil }
	m.process = m.start(clusters)
}

func everything(view.Collection) bool { return true }
func inTenant(c view.Collection) bool { return c.Side == view.Tenant }

func (m *model) log(format string, args ...any) {
	m.trace = append(m.trace, fmt.Sprintf(format, args...))
}

func (m *model) violate(err error) {
	if err != nil && m.violation == nil && (m.setup.Webhooks == nil || errors.Is(err, errEndless)) {
		m.violation = fmt.Errorf("%w\n%+v\n%s", err, m.setup, strings.Join(m.trace, "\n"))
	}
}

func (m *model) truth() view.View { return view.View{Env: m.env, Reader: m.reader()} }

func (m *model) pairs() []view.Pair {
	pairs := sets.New[view.Pair]()
	for ref, obj := range m.objects {
		if m.env.Watches(ref.Side, ref.Kind) {
			pairs.Insert(m.kinds.PairsOf(m.truth(), ref.Side, obj)...)
		}
	}
	return m.kinds.Sorted(pairs.UnsortedList())
}

// planFor returns what the syncer would do for a pair if its caches were current.
func (m *model) planFor(pair view.Pair) plan.Plan {
	out, err := (&kinds.Evaluator{Kinds: m.kinds, Env: m.env}).Evaluate(pair, m.reader(), func() kinds.Reader { return nil }, nil)
	m.violate(err)
	return out.Plan
}

func (m *model) gather(pair view.Pair) kind.Gathered {
	return m.kinds.Of(pair.Kind).Gather(m.truth(), pair.Key)
}

// wrote checks a write that the syncer or a command has made, and keeps the books.
func (m *model) wrote(write plan.Write, before client.Object, givenUp sets.Set[types.UID]) {
	m.violate(m.checkWrite(write, before))
	m.violate(m.checkGivenUp(givenUp))
	m.notePolicyWrite(write)
	if write.Side == view.Host {
		m.noteUndeleteOnHost(write, before)
		return
	}
	switch obj := m.objects[write.Ref()].(type) {
	case *corev1.PersistentVolume:
		if before == nil && m.hostVolumeOf(obj) != nil && obj.Spec.PersistentVolumeReclaimPolicy != retain && !m.wasShownBound(obj) {
			m.forgetUnseenWish(m.hostVolumeOf(obj))
		}
	case *corev1.PersistentVolumeClaim:
		if was, existed := before.(*corev1.PersistentVolumeClaim); existed && was.Status.Phase != obj.Status.Phase {
			m.hadData.Insert(obj.UID)
		}
		if host := m.claim(view.Host, m.env.Names.HostKey(write.Ref().Key)); host != nil && m.volume(view.Host, host.Spec.VolumeName) != nil &&
			obj.Status.Phase == corev1.ClaimBound && obj.DeletionTimestamp == nil && host.DeletionTimestamp == nil {
			delete(m.keptUntil, m.volume(view.Host, host.Spec.VolumeName).UID) // It has been undeleted.
		}
	case *snapshotv1.VolumeSnapshot:
		if isReady(obj) {
			m.hadData.Insert(obj.UID)
		}
	case *snapshotv1.VolumeSnapshotContent:
		m.noteHandle(obj)
	case nil:
		if content, isContent := before.(*snapshotv1.VolumeSnapshotContent); isContent {
			m.violate(m.checkContentLetGo(content))
		}
	}
}

// wasShownBound reports whether the claim that a new copy is for has had a copy before.
func (m *model) wasShownBound(volume *corev1.PersistentVolume) bool {
	claim := m.claim(view.Tenant, translate.Referent(volume.Spec.ClaimRef).Key())
	return claim != nil && m.hadData.Has(claim.UID)
}

func (m *model) notePolicyWrite(write plan.Write) {
	if write.Side != view.Host || write.Verb != plan.Change || write.Ref().Kind != view.Claim && write.Ref().Kind != view.Volume {
		return
	}
	before, after := m.env.Names.RecordOf(write.Before), m.env.Names.RecordOf(write.After)
	if after == nil || after.Revision == 0 || before != nil && before.Revision == after.Revision {
		return
	}
	name := write.After.GetName()
	if claim, isClaim := write.After.(*corev1.PersistentVolumeClaim); isClaim {
		name = claim.Spec.VolumeName
	}
	if volume := m.volume(view.Host, name); volume != nil {
		m.lastPolicyWrite[volume.UID] = m.clock
	}
}

func versionOf(obj client.Object) int {
	version, _ := strconv.Atoi(obj.GetResourceVersion())
	return version
}

func (m *model) runHost() {
	for _, volume := range m.provision() {
		m.log("  the disk of %s is destroyed", volume.Name)
		m.violate(m.checkDestroyed(volume))
	}
	m.bind(view.Host)
	m.takeSnapshots()
	m.protect(view.Host, nil)
}

func (m *model) runTenant() {
	if m.setup.Binder {
		m.bind(view.Tenant)
	}
	m.protect(view.Tenant, m.pods)
}

// settle lets everything run until nothing changes, which must happen soon. Time passes only for a retry,
// so that no timer makes up for a wake-up that was missed.
func (m *model) settle(backwards bool) {
	if !m.runDry(backwards) {
		return
	}
	m.violate(errors.Join(m.checkNothingWasMissed(), m.checkSettled(), m.checkSettledSnapshots(), m.checkKeptDisks(), m.checkController()))
	// By then, every wait is due to be told, unless a disk has expired meanwhile and begun another.
	for range 2 {
		volumes := m.volumes(view.Host)
		if time.Sleep(16 * time.Second); !m.runDry(backwards) {
			return
		}
		if slices.Equal(volumes, m.volumes(view.Host)) {
			break
		}
	}
	m.violate(m.checkAllIsTold())
}

func (m *model) runDry(backwards bool) bool {
	pick := func(count int) int {
		if backwards {
			return count - 1
		}
		return 0
	}
	for range 200 {
		clock := m.clock
		m.runHost()
		m.runTenant()
		m.refresh(everything)
		m.work(pick)
		m.runController(pick)
		switch {
		case m.violation != nil:
			return false
		case m.clock != clock:
		case m.retrying:
			m.retrying = false
			time.Sleep(5 * time.Second)
		default:
			return true
		}
	}
	m.violate(errEndless)
	return false
}

// forgetUnseenWish drops a Retain that had not reached the host when the tenant's volume that held it vanished.
func (m *model) forgetUnseenWish(volume *corev1.PersistentVolume) {
	claim := m.claim(view.Host, translate.Referent(volume.Spec.ClaimRef).Key())
	hasClaim := claim != nil && claim.UID == volume.Spec.ClaimRef.UID && m.env.Names.RecordOf(claim) != nil
	noted := hasClaim && m.env.Names.RecordOf(claim).Retain
	record := m.env.Names.RecordOf(volume)
	isTakenBack := hasClaim && m.env.Names.RecordOf(claim).PendingPolicy != ""
	if !noted && (volume.Spec.PersistentVolumeReclaimPolicy != retain || record != nil && record.Held || isTakenBack) {
		m.retained.Delete(volume.UID)
	}
}

// loseDatastore puts the tenant back to a snapshot.
func (m *model) loseDatastore(to backup) {
	snapshot := to.objects
	for _, volume := range m.volumes(view.Host) {
		m.forgetUnseenWish(volume)
	}
	// So is one that only took back a Delete which the snapshot still holds, and which the syncer never saw either.
	for _, volume := range snapshot.volumes(view.Tenant) {
		agreed, host := translate.AgreedOn(volume), m.hostVolumeOf(volume)
		if agreed == nil || host == nil || agreed.Policy != retain || volume.Spec.PersistentVolumeReclaimPolicy != destroy {
			continue
		}
		if m.lastPolicyWrite[host.UID] < versionOf(volume) {
			m.retained.Delete(host.UID)
		}
	}
	m.take(snapshot, inTenant)
	m.pods = nil
	clear(m.backedUp)
	if m.hadData = to.hadData.Clone(); snapshot == nil {
		m.env = m.env.Clone()
		m.env.Names.ControlPlane += "'"
	}
	m.restart()
}

// hostVolumeOf returns the host volume behind one of the tenant's.
func (m *model) hostVolumeOf(volume *corev1.PersistentVolume) *corev1.PersistentVolume {
	if translate.IsCopy(volume) {
		return m.volume(view.Host, translate.HostNameOf(volume))
	}
	return m.volume(view.Host, m.env.Names.PrivateName(volume.Name))
}

func pick[T any](list []T, i int) (item T, found bool) {
	if len(list) == 0 {
		return item, false
	}
	return list[i%len(list)], true
}

func (m *model) ourHostClaims() []*corev1.PersistentVolumeClaim {
	return slices.DeleteFunc(m.claims(view.Host), func(claim *corev1.PersistentVolumeClaim) bool { return m.env.Names.RecordOf(claim) == nil })
}
