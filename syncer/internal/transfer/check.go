package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/cluster"
	"github.com/volbridge/volbridge/syncer/internal/disk"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds/class"
	"github.com/volbridge/volbridge/syncer/internal/kinds/readonly"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// survey is what only the checks need.
type survey struct {
	*sight
	source, target           view.View
	hostPods, sourcePods     objects[*corev1.Pod]
	hostQuotas, targetQuotas objects[*corev1.ResourceQuota]
	targetNamespaces         objects[*corev1.Namespace]
	nodes                    objects[*corev1.Node]
	snapshotClasses          objects[*snapshotv1.VolumeSnapshotClass]
}

func (t *Transfer) survey(ctx context.Context, seen *sight) (*survey, error) {
	s := &survey{sight: seen, source: t.Source.Cached(ctx).View(), target: t.Target.Cached(ctx).View()}
	l, host := &lister{ctx: ctx}, t.Target.Host
	list(l, &s.hostQuotas, host, &corev1.ResourceQuotaList{}, t.hostNamespaces()...)
	list(l, &s.targetQuotas, t.Target.Tenant, &corev1.ResourceQuotaList{}, everywhere)
	list(l, &s.targetNamespaces, t.Target.Tenant, &corev1.NamespaceList{}, everywhere)
	if t.IsCopy {
		list(l, &s.nodes, host, &corev1.NodeList{}, everywhere)
	} else {
		list(l, &s.hostPods, host, &corev1.PodList{}, t.hostNamespaces()...)
		list(l, &s.sourcePods, t.Source.Tenant, &corev1.PodList{}, everywhere)
	}
	switch {
	case t.hostHasSnapshots() && t.IsCopy:
		list(l, &s.snapshotClasses, host, &snapshotv1.VolumeSnapshotClassList{}, everywhere)
	case t.hostHasSnapshots():
		list(l, &s.snapshots, host, &snapshotv1.VolumeSnapshotList{}, t.hostNamespaces()...)
	}
	return s, l.Wait()
}

// check gives each disk its place in the target, and its effect or its obstacle.
func (t *Transfer) check(ctx context.Context, seen *sight) error {
	s, err := t.survey(ctx, seen)
	if err != nil {
		return err
	}
	checks, users := []func(*survey, *Disk) string{t.checkMove, t.checkName, t.checkClass}, s.users()
	if t.IsCopy {
		checks = []func(*survey, *Disk) string{t.checkCopy, t.checkName, t.checkClass, t.chooseNode}
	}
	taken := map[client.ObjectKey]*Disk{}
	for _, d := range t.Disks {
		if other := taken[t.hostKeyOf(d)]; other != nil {
			d.Obstacle = fmt.Sprintf("its name on the host would be that of PVC %s", other.To())
		}
		if taken[t.hostKeyOf(d)] = d; !t.IsCopy && !d.hasBegun {
			d.Obstacle = cmp.Or(d.Obstacle, users.of(d))
		}
		for _, check := range checks {
			if d.Obstacle == "" && !t.isDone(seen, d) {
				d.Obstacle = check(s, d)
			}
		}
		d.Effect = t.effect(seen, d)
	}
	t.checkQuotas(s)
	inParallel(t.Disks, func(_ int, d *Disk) {
		if d.Obstacle == "" && !d.hasBegun {
			d.Obstacle = t.rehearse(ctx, s, d)
		}
	})
	if t.IsCopy {
		t.findStaleSnapshots(seen)
	} else {
		t.noteSnapshots(s)
	}
	return ctx.Err()
}

func (t *Transfer) isDone(s *sight, d *Disk) bool {
	record := t.Target.Names.RecordOf(d.Volume)
	return !t.IsCopy && d.hasBegun && record != nil && record.Arrival.Claim == nil && s.hostClaims[t.hostKeyOf(d)] != nil
}

func (t *Transfer) effect(s *sight, d *Disk) string {
	to := "PVC " + d.To().String()
	if !t.isWithinOneTenant() {
		to += " of " + t.Target.Names.Name
	}
	if d.isInPlace() && !d.hasBegun {
		to += ", which exists and has no disk"
	}
	switch {
	case t.isDone(s, d):
		return "nothing: its disk has been moved to " + to
	case d.hasBegun && t.IsCopy:
		return "finish the copy that an earlier run made for " + to
	case d.hasBegun:
		return "finish the move to " + to
	case t.IsCopy:
		return "restore a snapshot of its disk as " + to
	}
	return fmt.Sprintf("delete it, and give its disk, PV %s, to %s", d.Volume.Name, to)
}

// checkName also finds a claim that is there already, as in a restored cluster, and that takes the disk in place.
func (t *Transfer) checkName(s *survey, d *Disk) string {
	present, host := s.targetClaims[d.To()], s.hostClaims[t.hostKeyOf(d)]
	namespace := s.targetNamespaces.named(d.Claim.Namespace)
	switch {
	case t.isWithinOneTenant() && d.To() == d.From.Key():
		return "that is where it is; give --as, --to-namespace, --to-host-namespace or --to-name"
	case namespace != nil && namespace.DeletionTimestamp != nil:
		return fmt.Sprintf("namespace %s is being deleted in the target", namespace.Name)
	case present == nil && host != nil && !d.hasBegun:
		return fmt.Sprintf("host PVC %s has its new name; `volbridge status` shows whether that is an orphan", t.hostKeyOf(d))
	case present == nil:
		return ""
	case present.DeletionTimestamp == nil && present.Status.Phase != corev1.ClaimPending && (host == nil || d.hasBegun) &&
		(present.UID == d.From.UID || present.Spec.VolumeName == d.Volume.Name && !translate.IsPrivate(d.Volume)):
		d.Claim = translate.AsCreated(present)
		return ""
	case d.hasBegun && host != nil:
		return ""
	}
	return fmt.Sprintf("the target has a PVC %s; delete that, or choose another name", d.To())
}

// checkClass is the target's fence. It gives the claim the target's names for its classes.
func (t *Transfer) checkClass(s *survey, d *Disk) string {
	hostClass, claim := storagevolume.GetPersistentVolumeClass(d.Volume), d.Claim
	if source := the(s.hostClaims, d.FromHost); t.IsCopy {
		hostClass = storagevolume.GetPersistentVolumeClaimClass(source)
	}
	name, target, isOffered := offeredAs(s.target, claim, hostClass)
	// The class of a static PV need not exist.
	isOnlyAName := target.Class == nil && s.target.Class(view.Host, hostClass) == nil && !strings.HasPrefix(hostClass, translate.PrivatePrefix)
	switch {
	case isOffered:
	case !t.IsCopy && (t.isWithinOneTenant() || isOnlyAName):
		name, target.Class = storagevolume.GetPersistentVolumeClaimClass(claim), s.target.Class(view.Host, hostClass)
	default:
		return fmt.Sprintf("its StorageClass on the host, %q, is not offered to the target; see sync.fromHost.storageClasses", hostClass)
	}
	if !d.isInPlace() {
		delete(claim.Annotations, corev1.BetaStorageClassAnnotation)
		claim.Spec.StorageClassName = &name
	}
	d.placement = translate.Placement{
		Class: &hostClass, Annotations: target.Annotations,
		Orders: translate.OrderRules{Allowed: t.Target.Settings.Policy.AllowedAnnotations, Class: target.Class},
	}
	if !t.Target.Selects(claim) {
		return "its labels do not match the target's sync.toHost.persistentVolumeClaims.selector"
	}
	if verdict := plan.Refusal(t.Target.Names.CheckOrders(claim, d.placement.Orders)); !verdict.OK() {
		return verdict.Text()
	}
	return t.checkAttributes(s, d)
}

// offeredAs returns the name by which a tenant reaches a host class. The claim's own comes first.
func offeredAs(v view.View, claim *corev1.PersistentVolumeClaim, hostClass string) (name string, target class.Target, isOffered bool) {
	for _, name := range []string{storagevolume.GetPersistentVolumeClaimClass(claim), class.TenantName(v, hostClass)} {
		if target, verdict := class.GatherTarget(v, name).Target(claim); name != "" && verdict.OK() && target.HostName == hostClass {
			return name, target, true
		}
	}
	return "", class.Target{}, false
}

func (t *Transfer) checkAttributes(s *survey, d *Disk) string {
	onHost := d.Volume.Spec.VolumeAttributesClassName
	if d.Claim.Spec.VolumeAttributesClassName == nil || ptr.Deref(onHost, "") == "" {
		d.Claim.Spec.VolumeAttributesClassName = nil
		return ""
	}
	name := readonly.AttributesClassName(t.Target.Env, nil, onHost)
	if d.placement.AttributesClass = readonly.AttributesClassUnder(s.target, *name); d.placement.AttributesClass != *onHost {
		return fmt.Sprintf("its VolumeAttributesClass on the host, %q, is not offered to the target", *onHost)
	}
	d.Claim.Spec.VolumeAttributesClassName = name
	return ""
}

// checkSource is for a move and a copy alike.
func (t *Transfer) checkSource(s *survey, d *Disk) string {
	claim, host := the(s.sourceClaims, d.From), the(s.hostClaims, d.FromHost)
	if claim != nil {
		// The source's syncer may have yet to take a Retain to the host.
		if shown := s.source.Volume(view.Tenant, claim.Spec.VolumeName); shown != nil && shown.Spec.PersistentVolumeReclaimPolicy == disk.Retain {
			d.policy = disk.Retain
		}
	}
	switch {
	case claim != nil && claim.DeletionTimestamp != nil:
		return "it is being deleted; `volbridge undelete` takes that back"
	case d.Volume.DeletionTimestamp != nil, host != nil && (host.DeletionTimestamp != nil || translate.OrderOn(host) != nil):
		return "the host is deleting it"
	case host != nil && host.Status.Phase != corev1.ClaimBound:
		return "it is not Bound on the host"
	case host != nil && t.Source.Names.RecordOf(host).FromVCluster:
		return "vCluster's own syncer looks after it"
	case claim != nil && translate.Undeletes(claim) != "":
		return "it is being undeleted or moved"
	}
	return ""
}

// rehearse asks the servers what their admission would say.
func (t *Transfer) rehearse(ctx context.Context, s *survey, d *Disk) string {
	p := t.firstWrite(s.sight, d).Create(view.Host, t.hostClaimFor(d), "create the host PVC")
	if !d.isInPlace() && s.targetNamespaces.named(d.Claim.Namespace) != nil {
		p = p.Create(view.Tenant, d.Claim, "create the PVC")
	}
	for _, write := range p.Writes {
		// Quotas have been counted, with the room that the move itself makes.
		if _, err := t.target.DryRun(ctx, write); err != nil && !errors.Is(err, cluster.ErrStale) && !isOverQuota(err) {
			return fmt.Sprintf("the %s would refuse to %s: %v", write.Side.Noun(), write.Why, err)
		}
	}
	return ""
}

// users holds, for each claim of a side, what keeps its disk from being moved.
type users [2]map[types.NamespacedName][]string

func (s *survey) users() users {
	u := users{{}, {}}
	add := func(side view.Side, user client.Object, claim, noun string) {
		key := types.NamespacedName{Namespace: user.GetNamespace(), Name: claim}
		u[side][key] = append(u[side][key], noun+" "+user.GetName())
	}
	for side, pods := range map[view.Side]objects[*corev1.Pod]{view.Tenant: s.sourcePods, view.Host: s.hostPods} {
		for _, pod := range pods {
			for claim := range cluster.ClaimsOf(pod) {
				add(side, pod, claim, "pod")
			}
		}
	}
	for _, claim := range s.hostClaims {
		if source := claim.Spec.DataSource; source != nil && source.Kind == string(view.Claim) && claim.Status.Phase == corev1.ClaimPending {
			add(view.Host, claim, source.Name, "the unfinished clone")
		}
	}
	for _, snapshot := range s.snapshots {
		if source := snapshot.Spec.Source.PersistentVolumeClaimName; source != nil && !isReady(snapshot) {
			add(view.Host, snapshot, *source, "the unfinished snapshot")
		}
	}
	return u
}

func (u users) of(d *Disk) string {
	if found := u[view.Tenant][d.From.Key()]; len(found) > 0 {
		return "it is used by " + kind.Listed(slices.Sorted(slices.Values(found))) + "; delete those first, finished ones too"
	}
	if found := u[view.Host][d.FromHost.Key()]; len(found) > 0 {
		return "on the host it is used by " + kind.Listed(slices.Sorted(slices.Values(found)))
	}
	return ""
}
