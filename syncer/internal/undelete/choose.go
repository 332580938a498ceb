// Package undelete brings deleted claims back, and ends kept disks early, with rights in their namespace alone.
//
// It only creates, annotates and deletes claims. The syncer decides whether they may have the disks that they ask for.
package undelete

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/duration"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Sight is what is known of some of the tenant's namespaces.
type Sight struct {
	Leftovers []kind.Leftover
	Claims    []*corev1.PersistentVolumeClaim
}

// NotKeptError says that nothing is known of a disk. The syncer may only have yet to tell of it.
type NotKeptError struct{ text string }

func (e NotKeptError) Error() string { return e.text }

func (s Sight) claim(key client.ObjectKey) *corev1.PersistentVolumeClaim {
	if i := slices.IndexFunc(s.Claims, func(claim *corev1.PersistentVolumeClaim) bool { return client.ObjectKeyFromObject(claim) == key }); i >= 0 {
		return s.Claims[i]
	}
	return nil
}

// disks returns all that could be brought back. A claim that is still being deleted is among them, unless it makes room for another.
func (s Sight) disks() []kind.Leftover {
	disks := slices.DeleteFunc(slices.Clone(s.Leftovers), func(l kind.Leftover) bool { return !l.IsKept() && !l.Awaited })
	for _, claim := range s.Claims {
		isListed := slices.ContainsFunc(disks, func(l kind.Leftover) bool { return l.Claim.UID == claim.UID })
		heir := translate.Heir(claim)
		if claim.DeletionTimestamp != nil && claim.Status.Phase == corev1.ClaimBound && !isListed && (heir == claim.UID || heir == "" && plan.HasFinalizer(claim)) {
			disks = append(disks, kind.Leftover{Claim: translate.AsCreated(claim), Deleted: claim.DeletionTimestamp.Time, Bytes: claim.Status.Capacity.Storage().Value()})
		}
	}
	slices.SortFunc(disks, func(a, b kind.Leftover) int {
		return cmp.Or(cmp.Compare(a.Claim.Name, b.Claim.Name), b.Deleted.Compare(a.Deleted))
	})
	return disks
}

// Names returns the claims that there is something to bring back of. A pod's ephemeral claim is not among them. selector may be nil.
func (s Sight) Names(selector labels.Selector) (names []view.Pair) {
	for _, l := range s.disks() {
		if !l.Ephemeral && !l.Replaced && (selector == nil || selector.Matches(labels.Set(l.Claim.Labels))) {
			names = append(names, view.Pair{Kind: view.Claim, Key: client.ObjectKeyFromObject(l.Claim)})
		}
	}
	return slices.Compact(names)
}

func isNamed(l kind.Leftover, want view.Pair) bool {
	return want == view.Pair{Kind: view.Claim, Key: client.ObjectKeyFromObject(l.Claim)} || want == view.Named(view.Volume, l.Claim.Spec.VolumeName)
}

// Choose returns the one disk that a claim's or volume's name stands for. It never guesses between several.
func (s Sight) Choose(want view.Pair, now time.Time) (kind.Leftover, error) {
	disks := slices.DeleteFunc(s.disks(), func(l kind.Leftover) bool { return !isNamed(l, want) })
	if i := slices.IndexFunc(disks, s.isUnderWay); i >= 0 {
		return disks[i], nil
	}
	// Running an undelete a second time must not bring back what the first has replaced.
	likely := slices.DeleteFunc(slices.Clone(disks), func(l kind.Leftover) bool { return l.Replaced && want.Kind == view.Claim })
	switch {
	case len(likely) == 1:
		return likely[0], nil
	case len(likely) > 1:
		return kind.Leftover{}, ambiguity(want, disks, now)
	case len(disks) > 0:
		return kind.Leftover{}, fmt.Errorf("%s has been undeleted already. To have the disk that this replaced, name its PV: %s", want.Name(), described(disks, now))
	}
	return kind.Leftover{}, s.whyNone(want)
}

// ChooseKept is Choose among the disks that no claim has on the host. What an undelete has replaced counts like any other.
func (s Sight) ChooseKept(want view.Pair, now time.Time) (kind.Leftover, error) {
	switch disks := slices.DeleteFunc(slices.Clone(s.Leftovers), func(l kind.Leftover) bool { return !l.IsKept() || !isNamed(l, want) }); len(disks) {
	case 0:
		return kind.Leftover{}, s.whyNone(want)
	case 1:
		return disks[0], nil
	default:
		return kind.Leftover{}, ambiguity(want, disks, now)
	}
}

func ambiguity(want view.Pair, disks []kind.Leftover, now time.Time) error {
	return fmt.Errorf("several disks have had the name %s, so name one by its PV: %s", want.Name(), described(disks, now))
}

// isUnderWay reports whether an earlier run has begun to bring a disk back.
func (s Sight) isUnderWay(l kind.Leftover) bool {
	present := s.claim(client.ObjectKeyFromObject(l.Claim))
	return l.Awaited || present != nil && (translate.Heir(present) == l.Claim.UID || present.DeletionTimestamp == nil && translate.Undeletes(present) == l.Claim.UID)
}

func (s Sight) whyNone(want view.Pair) error {
	if i := slices.IndexFunc(s.Leftovers, func(l kind.Leftover) bool { return isNamed(l, want) && !l.IsLeaked() }); i >= 0 {
		return errors.New(s.Leftovers[i].Verdict().Text())
	}
	if present := s.claim(want.Key); want.Kind == view.Claim && present != nil && present.DeletionTimestamp == nil {
		return NotKeptError{fmt.Sprintf("PVC %s exists and is not being deleted, and the syncer has told of no earlier disk of that name", want.Name())}
	}
	return NotKeptError{fmt.Sprintf("no disk is kept for %s, as far as the syncer has told. One is kept only if policy.keepDeleted was on when its PVC "+
		"was deleted, and until its time is up or it is pruned. `volbridge status` lists those that are", want.Name())}
}

func described(disks []kind.Leftover, now time.Time) string {
	var lines []string
	for _, l := range disks {
		lines = append(lines, fmt.Sprintf("pv/%s (%s, deleted %s ago%s)", l.Claim.Spec.VolumeName, resource.NewQuantity(l.Bytes, resource.BinarySI),
			duration.HumanDuration(max(now.Sub(l.Deleted), 0)), map[bool]string{true: " by an undelete"}[l.Replaced]))
	}
	return strings.Join(lines, ", ")
}
