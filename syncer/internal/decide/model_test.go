package decide_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/convert"
	"github.com/volbridge/volbridge/syncer/internal/decide"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/world"
)

// setup is what stays the same for one run of the model.
type setup struct {
	Binder bool
	// Reach is what the syncer may do with host volumes: "none", "read" or "sync".
	Reach string
}

// decider is the code under test.
type decider func(world.View, world.Pair) plan.Plan

func realDecider(v world.View, pair world.Pair) plan.Plan {
	return decide.Pair(v, pair).Plan
}

// model is two clusters, a syncer whose caches lag, and a record of what the tenant really asked for.
type model struct {
	api
	setup  setup
	env    *world.Env
	decide decider
	cache  objects
	backup objects
	pods   []corev1.Pod

	// retained holds the host volumes that the tenant last wanted kept.
	retained sets.Set[types.UID]
	// dismissed holds the host claims and snapshots that their owner, the tenant or the host's administrator, deleted.
	dismissed sets.Set[types.UID]
	// lastPolicyWrite holds, for each host volume, when the syncer last served a request for a policy.
	lastPolicyWrite map[types.UID]int
	// backedUp holds the host snapshots that a backup has retained, each with the tenant's snapshot that it did so through.
	backedUp map[types.UID]types.UID
	// granted are the rights that the syncer has unless they have been taken away.
	granted world.Rights

	trace     []string
	violation error
}

func newModel(s setup, d decider) *model {
	settings := config.Default()
	settings.Sync.ToHost.PersistentVolumes.Enabled = s.Reach == "sync"
	settings.Policy.AllowedDrivers = []string{driver}
	rights := world.Rights{
		ReadClaims: true, WriteClaims: true, ReadClasses: true,
		ReadVolumes: s.Reach != "none", PatchVolumes: s.Reach == "sync", MakeVolumes: s.Reach == "sync",
	}
	settings.Sync.ToHost.VolumeSnapshots.Enabled = true
	snapshots := world.KindSet(0).With(world.Snapshot)
	rights.APIs.Kinds, rights.Read, rights.WriteSnapshots, rights.PatchContents = snapshots.With(world.Content), snapshots, true, s.Reach == "sync"
	if s.Reach != "none" {
		rights.Read = rights.APIs.Kinds
	}
	env, err := world.NewEnv("vc", "home", settings, rights, 34)
	if err != nil {
		panic(err)
	}
	env.TenantAPIs = rights.APIs
	m := &model{
		api: api{objects: objects{}}, setup: s, env: env, decide: d, cache: objects{}, backup: objects{},
		retained: sets.New[types.UID](), dismissed: sets.New[types.UID](), lastPolicyWrite: map[types.UID]int{},
		backedUp: map[types.UID]types.UID{}, granted: rights,
	}
	standard := newClass("standard", destroy)
	standard.Annotations = map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}
	neighbours := newClaim("neighbour", new("standard"), "")
	neighbours.Namespace = "home"
	for _, obj := range []client.Object{standard, newClass("retained", retain), neighbours, newVolume("free", "", retain)} {
		m.violate(m.create(world.Host, obj))
	}
	m.runHost()
	m.runHost()
	m.refresh(everything)
	return m
}

func everything(world.Collection) bool { return true }
func inTenant(c world.Collection) bool { return c.Side == world.Tenant }

func (m *model) log(format string, args ...any) {
	m.trace = append(m.trace, fmt.Sprintf(format, args...))
}

func (m *model) violate(err error) {
	if err != nil && m.violation == nil {
		m.violation = fmt.Errorf("%w\n%+v\n%s", err, m.setup, strings.Join(m.trace, "\n"))
	}
}

func (m *model) refresh(which func(world.Collection) bool) {
	m.cache.take(m.objects, which)
}

func (m *model) live() world.View {
	return reader{env: m.env, gets: m.objects, finds: m.cache, pods: m.pods}.view()
}

func (m *model) pairsIn(o objects) []world.Pair {
	pairs := sets.New[world.Pair]()
	for ref, obj := range o {
		if m.env.Watches(ref.Collection) {
			pairs.Insert(m.env.PairsOf(ref.Side, obj)...)
		}
	}
	return world.SortedPairs(pairs.UnsortedList())
}

func (m *model) planFor(pair world.Pair) plan.Plan {
	p := m.decide(reader{env: m.env, gets: m.cache, finds: m.cache}.view(), pair)
	if p.Confirm {
		p = m.decide(m.live(), pair)
	}
	return p
}

// apply makes writes as the syncer does.
func (m *model) apply(writes []plan.Write) {
	latest := objects{}
	for _, write := range writes {
		ref, base := write.Ref(), write.Before
		if latest[ref] != nil {
			base = latest[ref]
		}
		before := m.objects[ref]
		err := m.write(write, base)
		m.log("  %s %s: %s (%v)", write.Verb, ref, write.Why, err)
		if err != nil {
			if !errors.Is(err, errConflict) {
				m.violate(err)
			}
			return
		}
		m.violate(m.checkWrite(write, before))
		m.notePolicyWrite(write)
		if made, isVolume := write.After.(*corev1.PersistentVolume); isVolume && before == nil && ref.Side == world.Tenant && m.hostVolumeOf(made) != nil &&
			made.Spec.PersistentVolumeReclaimPolicy != retain && !m.wasShownBound(made) {
			m.forgetUnseenWish(m.hostVolumeOf(made))
		}
		if latest[ref] = m.objects[ref]; latest[ref] != nil && write.Verb != plan.Delete {
			m.cache[ref] = latest[ref]
		}
	}
}

// wasShownBound reports whether the claim that a new copy is for has had a copy before.
func (m *model) wasShownBound(volume *corev1.PersistentVolume) bool {
	claim := m.claim(world.Tenant, convert.Referent(volume.Spec.ClaimRef).Key())
	return claim != nil && claim.Annotations["volbridge.io/bound"] == string(claim.UID)
}

func (m *model) notePolicyWrite(write plan.Write) {
	if write.Side != world.Host || write.Verb != plan.Change || write.Ref().Kind.IsOptional() {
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
	if volume := m.volume(world.Host, name); volume != nil {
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
	m.bind(world.Host)
	m.takeSnapshots()
	m.protect(world.Host, nil)
}

func (m *model) runTenant() {
	if m.setup.Binder {
		m.bind(world.Tenant)
	}
	m.protect(world.Tenant, m.pods)
}

// settle lets everything run until nothing changes, which must happen soon. The syncer's workers keep no order.
func (m *model) settle(backwards bool) {
	for range 30 {
		clock := m.clock
		m.runHost()
		m.runTenant()
		m.refresh(everything)
		busy := false
		pairs := m.pairsIn(m.cache)
		if backwards {
			slices.Reverse(pairs)
		}
		for _, pair := range pairs {
			writes := m.planFor(pair).Writes
			busy = busy || len(writes) > 0
			m.apply(writes)
		}
		if m.violation != nil {
			return
		}
		if !busy && m.clock == clock {
			m.violate(errors.Join(m.checkSettled(), m.checkSettledSnapshots()))
			return
		}
	}
	m.violate(errors.New("the pair never stops writing"))
}

// forgetUnseenWish drops a Retain that had not reached the host when the tenant's volume that held it vanished.
func (m *model) forgetUnseenWish(volume *corev1.PersistentVolume) {
	claim := m.claim(world.Host, convert.Referent(volume.Spec.ClaimRef).Key())
	noted := claim != nil && claim.UID == volume.Spec.ClaimRef.UID && m.env.Names.RecordOf(claim) != nil && m.env.Names.RecordOf(claim).Retain
	record := m.env.Names.RecordOf(volume)
	if !noted && (volume.Spec.PersistentVolumeReclaimPolicy != retain || record != nil && record.Moving) {
		m.retained.Delete(volume.UID)
	}
}

// loseDatastore puts the tenant back to a snapshot.
func (m *model) loseDatastore(snapshot objects) {
	for _, volume := range m.volumes(world.Host) {
		m.forgetUnseenWish(volume)
	}
	// So is one that only took back a Delete which the snapshot still holds, and which the syncer never saw either.
	for _, volume := range snapshot.volumes(world.Tenant) {
		agreed, host := convert.AgreedOn(volume), m.hostVolumeOf(volume)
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
	m.refresh(inTenant)
}

func (m *model) snapshot() objects {
	return maps.Clone(m.objects)
}

// hostVolumeOf returns the host volume behind one of the tenant's.
func (m *model) hostVolumeOf(volume *corev1.PersistentVolume) *corev1.PersistentVolume {
	if convert.IsCopy(volume) {
		return m.volume(world.Host, convert.HostNameOf(volume))
	}
	return m.volume(world.Host, m.env.Names.PrivateName(volume.Name))
}

func pick[T any](list []T, i int) (item T, found bool) {
	if len(list) == 0 {
		return item, false
	}
	return list[i%len(list)], true
}

func (m *model) ourHostClaims() []*corev1.PersistentVolumeClaim {
	return slices.DeleteFunc(m.claims(world.Host), func(claim *corev1.PersistentVolumeClaim) bool { return m.env.Names.RecordOf(claim) == nil })
}
