package volume

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/types"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds/class"
	"github.com/volbridge/volbridge/syncer/internal/kinds/readonly"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// claimPair is everything that bears on one claim name in the tenant. Absent objects are nil.
type claimPair struct {
	kind.Defaults
	*view.Env
	Key   types.NamespacedName
	Claim *corev1.PersistentVolumeClaim

	// Host is whatever claim has this one's name on the host. Record is its record, if it is for this name.
	Host   *corev1.PersistentVolumeClaim
	Record *translate.Record
	// NameOwner is the other claim of the tenant's that Host belongs to, where two names come to one.
	NameOwner types.NamespacedName
	// Misnamed is set if the claim was paired under other names than ours.
	Misnamed *view.Misnamed
	// HostClass is the tenant's name for Host's class.
	HostClass string
	// ClassOnHost is Host's class. It is read only for a claim that may give orders, or that the host has warned of.
	ClassOnHost *storagev1.StorageClass
	// Events are the host's events about Host.
	Events []*corev1.Event

	// Volume is the volume that Host names, and Named the one that Claim names.
	Volume, Named *volumePair
	// Stake is the volume that the end of Host bears on, while that end is near.
	Stake *volumePair
	// Heir is the kept disk that a claim which is being deleted leaves its name to.
	Heir *volumePair
	// DirectoryMate names another volume that has the same files as Volume.
	DirectoryMate string

	// The rest is gathered only for a claim that has no volume on the host yet.
	Class        class.Input
	DefaultError error
	Match        matching
	Source       dataSource
	Excess       *excess

	// HostAttributes is the host's name for the attributes class that the claim newly asks for, if that is offered.
	HostAttributes string

	// Pods and Copies still need a claim that is being deleted. Pods are only for the message.
	Pods, Copies []string

	// IsFirstLook is the Reader's.
	IsFirstLook bool
	Now         time.Time
}

// gatherClaim reads what Decide needs. The claim is read first: what the tenant did before deleting it is then seen too.
func gatherClaim(v view.View, key types.NamespacedName) claimPair {
	in := claimPair{Env: v.Env, Key: key, Claim: v.Claim(view.Tenant, key), Host: v.Claim(view.Host, v.Names.HostKey(key)), IsFirstLook: v.IsFirstLook(), Now: time.Now()}
	if in.Host != nil {
		if record := v.Names.RecordOf(in.Host); record != nil && record.Key() == key {
			in.Record = record
		} else if record != nil {
			in.NameOwner = record.Key()
		}
	}
	if in.hasFinalizerInVain() || in.isOrphanInTheWay() {
		in.Stake = gatherStake(v, in.Host, nil)
		in.Stake.gatherOwnership(v)
	}
	if in.Record != nil && !in.paired() && v.KeepFor > 0 && in.Host.Spec.VolumeName != "" {
		v.Volume(view.Host, in.Host.Spec.VolumeName) // An orphan's volume is held too, so it must be followed until it is seen.
	}
	if in.Claim == nil {
		if in.Record != nil && in.Record.Undeletes != "" && in.Host.Spec.VolumeName != "" {
			in.Volume = new(in.describedVolume(v))
		}
		return in
	}
	if in.Record != nil || in.onLoan() {
		if !v.IsCommand || in.awaitsHost() { // Only the syncer passes the others on.
			in.Events = view.Find[*corev1.Event](v, view.Host, eventKind, string(in.Host.UID))
		}
		if translate.IsForPopulator(in.Host) {
			in.Events = slices.DeleteFunc(slices.Clone(in.Events), isAboutProvisioning)
		}
		if translate.MayGiveOrders(in.Claim) && in.Claim.DeletionTimestamp == nil || slices.ContainsFunc(in.Events, isWarning) {
			in.ClassOnHost = v.Class(view.Host, storagevolume.GetPersistentVolumeClaimClass(in.Host))
		}
		if !in.paired() || !storagevolume.PersistentVolumeClaimHasClass(in.Claim) {
			in.HostClass = class.TenantName(v, storagevolume.GetPersistentVolumeClaimClass(in.Host))
		}
	}
	in.gatherVolumes(v)
	in.guessBinder()
	in.Events = in.withoutLateRefusals(in.Events)
	if !in.paired() && in.Claim.Spec.VolumeName != "" || in.Host == nil && plan.HasFinalizer(in.Claim) {
		in.Misnamed = in.findMisnamed(v)
	}
	if in.attributesChanged() {
		in.HostAttributes = readonly.AttributesClassUnder(v, attributesOf(in.Claim))
	}
	switch {
	case in.Claim.DeletionTimestamp != nil:
		in.gatherDeletion(v)
	case in.isLoan():
	case in.paired() && in.Volume != nil:
		in.DirectoryMate = in.Volume.directoryMate(v)
	case v.SyncsClaims() && (in.paired() || v.Selects(in.Claim)):
		in.gatherPlacement(v)
	}
	return in
}

// awaitsHost reports whether the host has work to do on the claim, which its events may explain.
func (in claimPair) awaitsHost() bool {
	status := in.Host.Status
	return status.Phase != corev1.ClaimBound || status.ModifyVolumeStatus != nil || in.Claim.Spec.Resources.Requests.Storage().Cmp(*status.Capacity.Storage()) > 0
}

func (in *claimPair) gatherVolumes(v view.View) {
	if in.paired() && in.Host.Spec.VolumeName == "" {
		expectVolume(v, in.Host)
	}
	if (in.Record != nil || in.onLoan()) && in.Host.Spec.VolumeName != "" {
		in.Volume = new(gatherVolume(v, nameFor(v, in.Claim, in.Host)))
	}
	switch name := in.Claim.Spec.VolumeName; {
	case in.Volume != nil && in.Volume.Name == name:
		in.Named = in.Volume
	case name != "":
		in.Named = new(gatherVolume(v, name))
	}
}

// findMisnamed goes by the claim's volume where its host claim is in a namespace that we do not read.
func (in claimPair) findMisnamed(v view.View) *view.Misnamed {
	named := in.Named
	if found := v.Misnamed(in.Claim); found != nil || named == nil || named.Misnamed == nil || !named.isBoundTo(in.Claim) {
		return found
	}
	if !named.Made {
		return named.Misnamed
	}
	pair := view.Misnamed{UID: in.Claim.UID, Host: named.Misnamed.Names.HostKey(in.Key), Names: named.Misnamed.Names}
	if host := v.Volume(view.Host, named.Misnamed.Host.Name); host == nil || translate.Referent(host.Spec.ClaimRef).Key() != pair.Host {
		return nil
	}
	return &pair
}

func (in *claimPair) gatherPlacement(v view.View) {
	name := storagevolume.GetPersistentVolumeClaimClass(in.Claim)
	mayMatch := in.Named == nil && in.Host == nil
	if !storagevolume.PersistentVolumeClaimHasClass(in.Claim) && in.Named == nil {
		// As in Kubernetes, a volume with no class comes before the default class.
		if mayMatch {
			if in.Match = match(v, in.Claim, ""); in.Match.Volume != nil {
				in.Class = class.GatherTarget(v, "")
				return
			}
		}
		name = in.defaultClass(v)
	}
	in.Class = class.GatherTarget(v, name)
	// As in Kubernetes, a claim takes a volume that comes later, whatever its provisioner is doing.
	switch {
	case in.Named != nil, in.Host != nil && !in.paired():
	case in.paired() && in.hostProvisions() && in.agreedNode() != "":
		in.Match = matchReserved(v, in.Claim, name) // A scheduler has chosen a new disk over the free volumes.
	default:
		in.Match = match(v, in.Claim, name)
	}
	// The host's binder finds what is reserved for a claim that gets there by its class. Any other claim must look for itself.
	if target, verdict := in.Class.Target(in.Claim); v.FollowsOwnVolumes() && mayMatch && in.Match.Volume == nil && (name == "" || !verdict.OK() || !target.Provisions()) {
		in.Match.takeReserved(v, volumesReservedFor(v, view.Host, v.Names.HostKey(in.Key)), in.Claim, name)
	}
	if found := in.Match.Volume; found != nil && found.Tenant != nil && found.Tenant.Spec.ClaimRef == nil &&
		storagevolume.PersistentVolumeClaimHasClass(in.Claim) && in.Class.IsOwnAndWaits() && found.leftToScheduler(in.Claim) {
		in.Match.Volume, in.Match.Scheduled = nil, found
	}

	if source := translate.DataSource(&in.Claim.Spec); source != nil && (in.Host == nil || in.paired()) {
		in.Source = gatherSource(v, in.Claim, source)
	}
	if mayMatch && in.Match.Volume == nil && in.Match.Scheduled == nil {
		in.Excess = gatherExcess(v, in.Now)
	}
}

func (in *claimPair) defaultClass(v view.View) string {
	if in.paired() {
		return in.HostClass
	}
	if name := class.Default(v); name != "" || v.Access[view.Class].Read || in.Host != nil {
		return name
	}
	hostName, err := v.HostDefaultFor(v.Names.HostClaim(in.Claim, translate.Placement{AttributesClass: in.HostAttributes}))
	if in.DefaultError = err; !v.IsOffered(view.Class, hostName) {
		return ""
	}
	return v.Catalogue(view.Class).TenantName(hostName)
}

// paired reports whether the host claim is this very claim's.
func (in claimPair) paired() bool {
	return in.Claim != nil && in.Record != nil && in.Record.UID == in.Claim.UID
}

// hostProvisions reports whether a provisioner may make a disk for the host claim.
func (in claimPair) hostProvisions() bool {
	target, _ := in.Class.Target(in.Claim)
	return in.Host.Spec.Selector == nil && storagevolume.GetPersistentVolumeClaimClass(in.Host) != "" && target.Provisions()
}

// podsUsing applies the rule of Kubernetes' own protection: any scheduled pod counts, finished or not,
// except that an ephemeral claim does not wait for a pod that has shut down.
func podsUsing(pods []corev1.Pod, claim *corev1.PersistentVolumeClaim) []string {
	var names []string
	for _, pod := range pods {
		grace := pod.DeletionGracePeriodSeconds
		shutDown := pod.DeletionTimestamp != nil && grace != nil && *grace == 0
		uses := func(v corev1.Volume) bool {
			return v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ClaimName == claim.Name ||
				v.Ephemeral != nil && !shutDown && pod.Name+"-"+v.Name == claim.Name && translate.IsEphemeral(claim)
		}
		if pod.Spec.NodeName != "" && slices.ContainsFunc(pod.Spec.Volumes, uses) {
			names = append(names, pod.Name)
		}
	}
	return names
}

// Subject implements kind.Gathered.
func (in claimPair) Subject() client.Object { return kind.OrNil(in.Claim) }

// Sibling implements kind.Gathered.
func (in claimPair) Sibling() client.Object {
	if in.Named == nil {
		return nil
	}
	return in.Named.Subject()
}

// IsWanted implements kind.Gathered.
func (in claimPair) IsWanted() bool {
	_, lent := in.Loan(in.Key)
	return lent || in.Claim != nil && translate.LentFrom(in.Claim) == "" && in.SyncsClaims() && in.Selects(in.Claim)
}
