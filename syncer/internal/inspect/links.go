package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/convert"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/world"
	"github.com/volbridge/volbridge/translate"
)

// role is an object's place in a chain.
type role string

const (
	claimRole      role = "claim"
	classRole      role = "class"
	hostClassRole  role = "host class"
	hostClaimRole  role = "host claim"
	volumeRole     role = "volume"
	hostVolumeRole role = "host volume"
	nodeRole       role = "node"
)

const (
	absent       = "absent"
	notSeen      = "not seen"
	notYet       = "none yet"
	someoneElses = "someone else's"
)

// link is one step on the way from a tenant's object to its disk.
type link struct {
	Role  role   `json:"role"`
	Name  string `json:"name,omitempty"`
	State string `json:"state"`
	// Here marks the step at which the pair waits.
	Here bool `json:"here,omitempty"`
}

// links returns the chain, marked at the step that the verdict is about.
func (s standing) links() []link {
	var links []link
	switch s.Kind {
	case world.Claim:
		links = slices.Concat([]link{s.claimLink(s.Name())}, s.classLinks(), []link{s.hostClaimLink()}, s.volumeLinks(), s.nodeLinks())
	case world.Volume:
		links = s.volumeLinks()
		if s.claim != nil {
			links = append(links, s.claimLink(convert.IdentityOf(s.claim).Key().String()))
		}
		if s.hostClaim != nil {
			links = append(links, s.hostClaimLink())
		}
		links = append(links, s.nodeLinks()...)
	case world.Class:
		links = s.classLinks()
	case world.Snapshot:
		links = s.snapshotLinks()
	}
	if len(links) == 0 || s.verdict.OK() {
		return links
	}
	at := 0
	for _, suspect := range s.suspects() {
		if i := slices.IndexFunc(links, func(l link) bool { return l.Role == suspect }); i >= 0 {
			at = i
			break
		}
	}
	links[at].Here = true
	return links
}

// suspects returns the steps that a verdict may be about, likeliest first. With none, it is about the tenant's object.
func (s standing) suspects() []role {
	if s.Kind == world.Snapshot {
		return s.snapshotSuspects()
	}
	onHost := map[world.Kind][]role{world.Claim: {hostClaimRole}, world.Volume: {hostVolumeRole}, world.Class: {hostClassRole}}[s.Kind]
	switch s.verdict.Reason {
	case plan.ClassNotFound, plan.NoDefaultClass:
		return []role{classRole}
	case plan.WaitForFirstConsumer, NodeConflict:
		return []role{nodeRole}
	case plan.HostProvisionerFailed:
		return []role{nodeRole, volumeRole}
	case plan.Provisioning, plan.NoVolumeFits, plan.VolumeUnavailable, plan.Crossed, plan.BoundInTenant:
		return []role{volumeRole}
	case plan.VolumeMissing, plan.DiskInUse, plan.ReclaimFailed, plan.RetainNotApplied:
		return []role{hostVolumeRole, volumeRole}
	case plan.SyncOff, plan.RightMissing, plan.PolicyRefused:
		// A claim passes on the verdict of the class or volume that it needs.
		switch {
		case s.Kind == world.Claim && strings.HasPrefix(s.verdict.Message, "Class "):
			return []role{hostClassRole, classRole}
		case s.Kind == world.Claim && strings.HasPrefix(s.verdict.Message, "Volume "):
			return []role{hostVolumeRole, volumeRole}
		}
		return onHost
	case plan.NameTaken, plan.NamesChanged, plan.OtherControlPlane, plan.NotLent, plan.HostRefused, plan.HostTerminating, plan.Lost, plan.OrphanDiffers, plan.KeptOnHost, plan.Resizing, plan.ResizeFailed,
		plan.Modifying, plan.ModifyFailed:
		return onHost
	}
	return nil
}

func (c chain) claimLink(name string) link {
	return link{Role: claimRole, Name: name, State: describeClaim(c.claim)}
}

func (c chain) hostClaimLink() link {
	l := link{Role: hostClaimRole, Name: c.hostClaimName, State: describeClaim(c.hostClaim)}
	switch {
	case c.hidden.host:
		l.State = notSeen
	case c.foreign:
		l.State = someoneElses
	}
	return l
}

func (c chain) classLinks() []link {
	if c.className == "" {
		return []link{{Role: classRole, State: "none"}}
	}
	tenant := link{Role: classRole, Name: c.className, State: describeClass(c.class, c.hidden.classes)}
	host := link{Role: hostClassRole, Name: c.hostClassName, State: describeClass(c.hostClass, c.hidden.hostClasses)}
	switch {
	case c.class == nil && c.withheld:
		tenant.State = "not offered"
		return []link{tenant}
	case c.class == nil && c.hostClassName == "", c.class != nil && convert.IsOffer(c.class) && (c.hostClassName == "" || c.hostClassName == c.className):
		return []link{tenant} // The host's would say the same.
	}
	return []link{tenant, host}
}

func (c chain) volumeLinks() []link {
	if c.volumeName == "" {
		return []link{{Role: volumeRole, State: notYet}}
	}
	return []link{
		{Role: volumeRole, Name: c.volumeName, State: describeVolume(c.volume, c.hidden.volumes)},
		{Role: hostVolumeRole, Name: c.hostVolumeName, State: describeVolume(c.hostVolume, c.hidden.hostVolumes)},
	}
}

func (s standing) nodeLinks() []link {
	switch node := s.node(); {
	case node != "" && affinityOf(s.disk()) != nil:
		return []link{{Role: nodeRole, Name: node, State: "holds the data"}}
	case node != "":
		return []link{{Role: nodeRole, Name: node, State: "selected for the first pod"}}
	case s.verdict.Reason == plan.WaitForFirstConsumer:
		return []link{{Role: nodeRole, State: notYet}}
	}
	return nil
}

// node returns where the data lies or, before there is any, where it is to be made.
func (c chain) node() string {
	if affinity := affinityOf(c.disk()); affinity != nil {
		return describeAffinity(affinity)
	}
	if disk := c.disk(); disk != nil && disk.Labels[translate.StandInLabel] == "" {
		return "" // Any node can reach it.
	}
	selected := ""
	for _, claim := range []*corev1.PersistentVolumeClaim{c.claim, c.hostClaim} {
		if claim != nil && !c.foreign {
			selected = cmp.Or(claim.Annotations[storagevolume.AnnSelectedNode], selected)
		}
	}
	return selected
}

func describeClaim(claim *corev1.PersistentVolumeClaim) string {
	if claim == nil {
		return absent
	}
	size := sizeOf(claim)
	if request := claim.Spec.Resources.Requests.Storage(); claim.Status.Phase == corev1.ClaimBound && request.Cmp(*claim.Status.Capacity.Storage()) > 0 {
		size += fmt.Sprintf(" of %s asked for", request)
	}
	return phaseOf(claim, string(claim.Status.Phase)) + ", " + size
}

func sizeOf(claim *corev1.PersistentVolumeClaim) string {
	if size := claim.Status.Capacity.Storage(); !size.IsZero() {
		return size.String()
	}
	return claim.Spec.Resources.Requests.Storage().String()
}

func describeVolume(volume *corev1.PersistentVolume, hidden bool) string {
	if volume == nil {
		return missing(hidden)
	}
	text := fmt.Sprintf("%s, %s, %s", phaseOf(volume, string(volume.Status.Phase)), volume.Spec.Capacity.Storage(), volume.Spec.PersistentVolumeReclaimPolicy)
	return text + standInMark(volume)
}

func describeClass(class *storagev1.StorageClass, hidden bool) string {
	if class == nil {
		return missing(hidden)
	}
	text := class.Provisioner + ", " + string(ptr.Deref(class.VolumeBindingMode, storagev1.VolumeBindingImmediate))
	if convert.IsDefaultClass(class) {
		text += ", default"
	}
	return text + standInMark(class)
}

func standInMark(obj client.Object) string {
	if obj.GetLabels()[translate.StandInLabel] != "" {
		return " (stand-in)"
	}
	return ""
}

func missing(hidden bool) string {
	if hidden {
		return notSeen
	}
	return absent
}

func phaseOf(obj client.Object, phase string) string {
	if obj.GetDeletionTimestamp() != nil {
		return "Terminating"
	}
	return phase
}
