package differential

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/lab/provisioner"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// Dealer chooses random calls. It leaves out those whose outcome Kubernetes itself leaves to chance,
// such as one free volume for two claims, and those that bring about an allowed difference in behaviour.
type Dealer struct {
	Script
	nodes  []string
	random *rand.Rand
	dealt  int
	state  State
}

// NewDealer returns a dealer whose calls follow from the seed and the states that it is shown.
func NewDealer(script Script, nodes []string, seed uint64) *Dealer {
	return &Dealer{Script: script, nodes: nodes, random: rand.New(rand.NewPCG(seed, 0))}
}

// Opening makes the classes that the calls use.
func (d *Dealer) Opening() []Call {
	kept := manifest.Class(d.Own("kept"), provisioner.Name)
	kept.ReclaimPolicy = new(corev1.PersistentVolumeReclaimRetain)
	return []Call{
		create(kept),
		d.MakeClass("manual", manifest.NoProvisioner, storagev1.VolumeBindingImmediate),
		d.MakeClass("absent", manifest.AbsentProvisioner, storagev1.VolumeBindingImmediate),
		d.MakeClass("late", manifest.NoProvisioner, storagev1.VolumeBindingWaitForFirstConsumer),
	}
}

// Next returns a call that makes sense on a plain cluster in this state.
func (d *Dealer) Next(state State) Call {
	d.state = state
	d.dealt++
	moves := []func() *Call{
		d.makeClaim, d.makeClaim, d.makeVolume, d.makePod, d.makePod, d.toggleClass, d.claimByName,
		d.deleteClaim, d.deleteClaim, d.deleteVolume, d.deletePod, d.resize, d.flipPolicy, d.freeVolume, d.freeVolume, d.label,
		d.makePair, d.serveWaitingClaim, d.serveWaitingClaim, d.makeSnapshot, d.disturbSnapshot, d.disturbSnapshot,
	}
	for {
		if call := oneOf(d, moves...)(); call != nil {
			return *call
		}
	}
}

func oneOf[T any](d *Dealer, items ...T) T { return items[d.random.IntN(len(items))] }

// anyOf returns one of the objects that pass, or nil.
func anyOf[T any](d *Dealer, objects map[string]*T, passes func(*T) bool) *T {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(objects)), func(name string) bool { return !passes(objects[name]) })
	if len(names) == 0 {
		return nil
	}
	return objects[oneOf(d, names...)]
}

func (d *Dealer) newName(kind string) string { return fmt.Sprint(kind, d.dealt) }

func (d *Dealer) makeClaim() *Call {
	options := []manifest.ClaimOption{manifest.OfSize(oneOf(d, "100Mi", "1Gi", "2Gi"))}
	class := oneOf(d, "", lab.RetainClass, lab.LocalClass, d.Own("gold"), d.Own("kept"), d.Own("kept"), d.Own("manual"), d.Own("late"), d.Own("absent"), d.Own("absent"))
	// A provisioned volume of the script's own classes may be freed, and then be named by a claim that it does not fit.
	if class != d.Own("gold") && class != d.Own("kept") && d.random.IntN(4) == 0 {
		options = append(options, Tuned)
	}
	if class != "" {
		options = append(options, manifest.OfClass(class))
	} else {
		class = lab.DefaultClass
	}
	// Provisioned volumes can be equally large, and a tie goes either way.
	free := 0
	for _, volume := range d.state.Volumes {
		if volume.Spec.ClaimRef == nil && volume.Spec.StorageClassName == class && isProvisioned(volume) {
			free++
		}
	}
	if free > 1 {
		return nil
	}
	return new(d.MakeClaim(d.newName("claim"), options...))
}

func isProvisioned(volume *corev1.PersistentVolume) bool {
	return strings.HasPrefix(volume.Name, DiskOf(""))
}

func (d *Dealer) pendingOn(class string) (count int) {
	for _, claim := range d.state.Claims {
		if claim.Status.Phase == corev1.ClaimPending && storagevolume.GetPersistentVolumeClaimClass(claim) == class {
			count++
		}
	}
	return count
}

func (d *Dealer) makeVolume() *Call {
	return d.makeVolumeOf(d.Own(oneOf(d, "manual", "late", "absent")))
}

func (d *Dealer) makeVolumeOf(class string) *Call {
	if class != d.Own("late") && d.pendingOn(class) > 1 {
		return nil
	}
	var options []func(*corev1.PersistentVolume)
	if d.random.IntN(4) == 0 {
		options = append(options, TunedVolume)
	}
	size := fmt.Sprint(oneOf(d, 500, 1500, 2500)+d.dealt, "Mi") // No two are equally large.
	return new(d.MakeVolume(d.newName("volume"), class, size, oneOf(d, d.nodes...), options...))
}

// serveWaitingClaim makes a volume after its claim.
func (d *Dealer) serveWaitingClaim() *Call {
	if class := d.Own(oneOf(d, "manual", "absent", "gold")); d.pendingOn(class) > 0 {
		return d.makeVolumeOf(class)
	}
	return nil
}

// makePair makes a claim and a volume at once, in either order, where neither has another to choose.
func (d *Dealer) makePair() *Call {
	class := d.Own(oneOf(d, "manual", "absent"))
	isFree := func(v *corev1.PersistentVolume) bool {
		return v.Spec.ClaimRef == nil && v.Spec.StorageClassName == class
	}
	if d.pendingOn(class) > 0 || anyOf(d, d.state.Volumes, isFree) != nil {
		return nil
	}
	claim, volume := d.MakeClaim(d.newName("claim"), manifest.OfClass(class)), *d.makeVolumeOf(class)
	return new(oneOf(d, Together(claim, volume), Together(volume, claim)))
}

func (d *Dealer) claimByName() *Call {
	volume := anyOf(d, d.state.Volumes, func(v *corev1.PersistentVolume) bool { return v.Spec.ClaimRef == nil })
	if volume == nil {
		return nil
	}
	return new(d.MakeClaim(d.newName("claim"), manifest.Naming(volume)))
}

// makePod makes only pods that have exactly one node to go to.
func (d *Dealer) makePod() *Call {
	claim := anyOf(d, d.state.Claims, func(c *corev1.PersistentVolumeClaim) bool {
		return c.DeletionTimestamp == nil && d.state.podUsing(c) == nil
	})
	if claim == nil {
		return nil
	}
	node, class := oneOf(d, d.nodes...), d.state.Classes[storagevolume.GetPersistentVolumeClaimClass(claim)]
	switch volume := d.state.Volumes[claim.Spec.VolumeName]; {
	case claim.Status.Phase == corev1.ClaimBound && volume.Spec.NodeAffinity != nil:
		node = ""
	case claim.Status.Phase == corev1.ClaimBound:
	case claim.Spec.VolumeName != "" || !waitsForPod(class):
		return nil
	case !provisions(class):
		fit, _ := storagevolume.FindMatchingVolume(claim, slices.Collect(maps.Values(d.state.Volumes)), nil, nil, false, true)
		if fit == nil {
			return nil
		}
		node = fit.Spec.NodeAffinity.Required.NodeSelectorTerms[0].MatchExpressions[0].Values[0]
	}
	return new(d.MakePod(claim.Name, node))
}

func (d *Dealer) toggleClass() *Call {
	if class := d.state.Classes[d.Own("gold")]; class != nil {
		return new(Delete(class))
	}
	return new(d.MakeClass("gold", provisioner.Name, storagev1.VolumeBindingImmediate))
}

func (d *Dealer) deleteClaim() *Call {
	if claim := anyOf(d, d.state.Claims, func(c *corev1.PersistentVolumeClaim) bool { return c.DeletionTimestamp == nil }); claim != nil {
		return new(Delete(claim))
	}
	return nil
}

// deleteVolume spares a provisioned volume that says Delete: whether its disk goes is a race with the provisioner.
func (d *Dealer) deleteVolume() *Call {
	volume := anyOf(d, d.state.Volumes, func(v *corev1.PersistentVolume) bool {
		return v.DeletionTimestamp == nil && v.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimRetain
	})
	if volume == nil {
		return nil
	}
	return new(Delete(volume))
}

func (d *Dealer) deletePod() *Call {
	if pod := anyOf(d, d.state.Pods, func(*corev1.Pod) bool { return true }); pod != nil {
		return new(Delete(pod))
	}
	return nil
}

// resize may be refused, and then on both sides.
func (d *Dealer) resize() *Call {
	claim := anyOf(d, d.state.Claims, func(c *corev1.PersistentVolumeClaim) bool { return c.DeletionTimestamp == nil })
	if claim == nil {
		return nil
	}
	return new(d.Resize(claim.Name, fmt.Sprint(2+d.dealt, "Gi")))
}

func (d *Dealer) flipPolicy() *Call {
	volume := anyOf(d, d.state.Volumes, func(v *corev1.PersistentVolume) bool { return isProvisioned(v) && v.DeletionTimestamp == nil })
	switch {
	case volume == nil:
		return nil
	case volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimRetain:
		return new(SetPolicy(volume.Name, corev1.PersistentVolumeReclaimDelete))
	}
	return new(SetPolicy(volume.Name, corev1.PersistentVolumeReclaimRetain))
}

// freeVolume keeps to the script's own classes: a claim of another script would take a volume of the host's.
func (d *Dealer) freeVolume() *Call {
	volume := anyOf(d, d.state.Volumes, func(v *corev1.PersistentVolume) bool {
		class := v.Spec.StorageClassName
		return v.Status.Phase == corev1.VolumeReleased && d.pendingOn(class) < 2 && strings.HasSuffix(class, d.Namespace)
	})
	if volume == nil {
		return nil
	}
	return new(d.SetClaimRef(volume.Name, ""))
}

func (d *Dealer) label() *Call {
	value := oneOf(d, "red", "blue", "")
	if volume := anyOf(d, d.state.Volumes, func(*corev1.PersistentVolume) bool { return true }); volume != nil && d.random.IntN(2) == 0 {
		return new(Label(volume, value))
	}
	if claim := anyOf(d, d.state.Claims, func(*corev1.PersistentVolumeClaim) bool { return true }); claim != nil {
		return new(Label(claim, value))
	}
	return nil
}
