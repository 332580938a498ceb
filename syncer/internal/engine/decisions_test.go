package engine_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"text/tabwriter"
	"time"

	"github.com/aymanbagabas/go-udiff"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

var update = flag.Bool("update", false, "write testdata/decisions.txt again")

// story is one claim with data, and what is done to it. Steps within one call give the syncer no time between them.
type story struct {
	*model
	key            types.NamespacedName
	volume, onHost string
}

func (s *story) then(steps ...func()) *story {
	for _, step := range steps {
		step()
	}
	s.settle(false)
	return s
}

func (s *story) deleteClaim() {
	if claim := s.claim(view.Tenant, s.key); claim != nil {
		s.delete(view.Tenant, claim)
	}
}

func (s *story) onVolume(do func(*corev1.PersistentVolume)) {
	if volume := s.model.volume(view.Tenant, s.volume); volume != nil {
		do(volume)
	}
}

func (s *story) flipPolicy() {
	s.onVolume(func(volume *corev1.PersistentVolume) { changePolicy(s.model, volume, 0) })
}

func (s *story) clearClaimRef() {
	s.onVolume(func(volume *corev1.PersistentVolume) { changeClaimRef(s.model, volume, 0) })
}

func (s *story) pointAtNext() {
	s.onVolume(func(volume *corev1.PersistentVolume) { changeClaimRef(s.model, volume, 7) })
}

func (s *story) makeNext() {
	next := newClaim(claimName(7), new("standard"))
	next.Spec.VolumeName = s.volume
	s.violate(s.create(view.Tenant, next))
}

func (s *story) deleteVolume() {
	s.onVolume(func(volume *corev1.PersistentVolume) { s.delete(view.Tenant, volume) })
}

// undeleteOnHost takes an undelete only as far as the host's binding.
func (s *story) undeleteOnHost() {
	s.undeleteAsItWas()
	s.command(s.planFor(view.Pair{Kind: view.Claim, Key: s.key}).Writes)
	s.runHost()
}

func (s *story) makeTwin() {
	s.onVolume(func(volume *corev1.PersistentVolume) { makeTwin(s.model, volume, 0) })
}

func (s *story) cloneAndDelete()  { cloneClaim(s.model, s.claim(view.Tenant, s.key), 7) }
func (s *story) pruneVolume()     { s.prune(s.gather(view.Named(view.Volume, s.volume)).Prune(s.truth())) }
func (s *story) share()           { makeSharingClaim(s.model, 7, 0) }
func (s *story) deleteNext()      { s.delete(view.Tenant, newClaim(claimName(7), nil)) }
func (s *story) handOver()        { s.ownership.Lost = true }
func (s *story) takeOver()        { s.ownership.TakenOver = time.Now() }
func (s *story) togglePod()       { togglePod(s.model, newClaim(s.key.Name, nil), 0) }
func (s *story) waitOut()         { time.Sleep(2 * keptFor) }
func (s *story) wipe()            { s.loseDatastore(backup{}) }
func (s *story) recover()         { recoverOrphans(s.model, 0, 0) }
func (s *story) pruneClaim()      { pruneOrphan(s.model, 0, 0) }
func (s *story) pruneKept()       { pruneKeptDisk(s.model, 0, 0) }
func (s *story) loseRights()      { toggleRights(s.model, 0, 0) }
func (s *story) hostDeletesIt()   { hostDeletesClaim(s.model, 0, 0) }
func (s *story) removeByForce()   { s.model.removeByForce(s.claim(view.Tenant, s.key)) }
func (s *story) undeleteAsItWas() { undeleteClaim(s.model, 0, 0) }

// ending says how the claim and its volume stand on each side.
func (s *story) ending() string {
	claimAt := func(side view.Side, key types.NamespacedName) string {
		if claim := s.claim(side, key); claim != nil {
			return kind.PhaseOf(claim, claim.Status.Phase)
		}
		return "-"
	}
	volumeAt := func(side view.Side, name string) string {
		if volume := s.model.volume(side, name); volume != nil {
			return kind.PhaseOf(volume, volume.Status.Phase) + " " + string(volume.Spec.PersistentVolumeReclaimPolicy)
		}
		return "-"
	}
	told := fmt.Sprint(s.planFor(view.Pair{Kind: view.Claim, Key: s.key}).Verdict.Reason, " ", s.planFor(view.Named(view.Volume, s.volume)).Verdict.Reason)
	return strings.Join([]string{
		claimAt(view.Tenant, s.key), volumeAt(view.Tenant, s.volume),
		claimAt(view.Host, s.env.Names.HostKey(s.key)), volumeAt(view.Host, s.onHost), cmp.Or(strings.TrimSpace(told), "-"),
	}, "\t")
}

type decision struct {
	name string
	// class is the claim's. With "" it is on a volume that the tenant made, which says Delete.
	class string
	play  func(*story)
}

func decisions() []decision {
	return []decision{
		{"nothing", "standard", func(*story) {}},
		{"delete", "standard", func(s *story) { s.then(s.deleteClaim) }},
		{"delete, wait", "standard", func(s *story) { s.then(s.deleteClaim).then(s.waitOut) }},
		{"delete, undelete, wait", "standard", func(s *story) { s.then(s.deleteClaim).then(s.undeleteAsItWas).then(s.waitOut) }},
		{"delete, undelete and delete as the host binds it", "standard", func(s *story) { s.then(s.deleteClaim).then(s.undeleteOnHost, s.deleteClaim) }},
		{"delete, prune the kept disk", "standard", func(s *story) { s.then(s.deleteClaim).then(s.pruneKept) }},
		{"delete under a pod", "standard", func(s *story) { s.then(s.togglePod, s.deleteClaim) }},
		{"delete under a pod, Retain, end the pod", "standard", func(s *story) { s.then(s.togglePod, s.deleteClaim).then(s.flipPolicy, s.togglePod) }},
		{"delete under a pod, lose the datastore", "standard", func(s *story) { s.then(s.togglePod, s.deleteClaim).then(s.wipe) }},
		{"Retain", "standard", func(s *story) { s.then(s.flipPolicy) }},
		{"Retain and delete, wait", "standard", func(s *story) { s.then(s.flipPolicy, s.deleteClaim).then(s.waitOut) }},
		{"Retain, Delete and delete, wait", "standard", func(s *story) { s.then(s.flipPolicy).then(s.flipPolicy, s.deleteClaim).then(s.waitOut) }},
		{"Retain and delete, prune", "standard", func(s *story) { s.then(s.flipPolicy, s.deleteClaim).then(s.pruneClaim) }},
		{"Retain, the host deletes the PVC", "standard", func(s *story) { s.then(s.flipPolicy).then(s.hostDeletesIt) }},
		{"the host deletes the PVC, wait", "standard", func(s *story) { s.then(s.hostDeletesIt).then(s.waitOut) }},
		{"point at another PVC", "standard", func(s *story) { s.then(s.pointAtNext) }},
		{"point at another PVC and delete", "standard", func(s *story) { s.then(s.pointAtNext, s.makeNext, s.deleteClaim) }},
		{"name it in another PVC and delete, wait", "standard", func(s *story) { s.then(s.makeNext, s.deleteClaim).then(s.waitOut) }},
		{"clone and delete", "standard", func(s *story) { s.then(s.cloneAndDelete) }},
		{"make a twin and delete, wait", "standard", func(s *story) { s.then(s.makeTwin, s.deleteClaim).then(s.waitOut) }},
		{"delete under a pod, wait, end the pod", "standard", func(s *story) { s.then(s.togglePod, s.deleteClaim).then(s.waitOut).then(s.togglePod) }},
		{"delete after a handover, wait", "standard", func(s *story) { s.then(s.handOver, s.deleteClaim).then(s.waitOut) }},
		{"delete after a takeover, wait", "standard", func(s *story) { s.then(s.takeOver, s.deleteClaim).then(s.waitOut) }},
		{"remove by force", "standard", func(s *story) { s.then(s.removeByForce) }},
		{"lose the datastore, wait", "standard", func(s *story) { s.then(s.wipe).then(s.waitOut) }},
		{"lose the datastore, recover", "standard", func(s *story) { s.then(s.wipe).then(s.recover) }},
		{"lose the datastore, prune", "standard", func(s *story) { s.then(s.wipe).then(s.pruneClaim) }},
		{"lose the datastore and the host PVC, prune the PV", "standard", func(s *story) { s.then(s.wipe).then(s.hostDeletesIt, s.runHost, s.runHost, s.pruneVolume) }},
		{"lose the rights, delete", "standard", func(s *story) { s.then(s.loseRights).then(s.deleteClaim) }},
		{"delete, wait", "retained", func(s *story) { s.then(s.deleteClaim).then(s.waitOut) }},
		{"Delete and delete, wait", "retained", func(s *story) { s.then(s.flipPolicy, s.deleteClaim).then(s.waitOut) }},
		{"delete, Delete, wait", "retained", func(s *story) { s.then(s.deleteClaim).then(s.flipPolicy).then(s.waitOut) }},
		{"delete, clear the claimRef", "retained", func(s *story) { s.then(s.deleteClaim).then(s.clearClaimRef) }},
		{"delete, point at another PVC and Delete", "retained", func(s *story) { s.then(s.deleteClaim).then(s.pointAtNext, s.flipPolicy, s.makeNext) }},
		{"delete, undelete and delete as the host binds it, Delete", "retained", func(s *story) { s.then(s.deleteClaim).then(s.undeleteOnHost, s.deleteClaim).then(s.flipPolicy) }},
		{"delete, delete the PV", "retained", func(s *story) { s.then(s.deleteClaim).then(s.deleteVolume) }},
		{"lose the rights, delete", "retained", func(s *story) { s.then(s.loseRights).then(s.deleteClaim) }},
		{"share, delete, wait", sharedClass, func(s *story) { s.then(s.share).then(s.deleteClaim).then(s.waitOut) }},
		{"share, delete both, wait", sharedClass, func(s *story) { s.then(s.share).then(s.deleteClaim, s.deleteNext).then(s.waitOut) }},
		{"delete, share, wait", sharedClass, func(s *story) { s.then(s.deleteClaim).then(s.share).then(s.waitOut) }},
		{"delete, wait", "", func(s *story) { s.then(s.deleteClaim).then(s.waitOut) }},
		{"delete both", "", func(s *story) { s.then(s.deleteVolume, s.deleteClaim) }},
		{"delete both, undelete", "", func(s *story) { s.then(s.deleteVolume, s.deleteClaim).then(s.undeleteAsItWas) }},
		{"Retain and delete both", "", func(s *story) { s.then(s.flipPolicy, s.deleteVolume, s.deleteClaim) }},
	}
}

func (d decision) endingUnder(t *testing.T, under setup) (ending string) {
	synctest.Test(t, func(t *testing.T) {
		s := &story{model: newModel(under, kinds.Table())}
		defer func() { s.stop() }()
		claim := newClaim(claimName(0), &d.class)
		if d.class == "" {
			s.violate(s.create(view.Tenant, newVolume(volumeName(0), "", destroy)))
		}
		s.violate(s.create(view.Tenant, claim))
		s.settle(false)
		s.key = client.ObjectKeyFromObject(claim)
		s.volume = s.claim(view.Tenant, s.key).Spec.VolumeName
		if s.onHost = s.volume; !translate.IsCopy(s.model.volume(view.Tenant, s.volume)) {
			s.onHost = s.env.Names.PrivateName(s.volume)
		}
		if d.play(s); s.violation != nil {
			t.Errorf("%s: %v", d.name, s.violation)
		}
		ending = s.ending()
	})
	return ending
}

// Each row of the table is a decision on someone's data, so a change to one must be seen in review.
func TestDecisionsAreAsInTheTable(t *testing.T) {
	const file = "testdata/decisions.txt"
	var got strings.Builder
	table := tabwriter.NewWriter(&got, 0, 0, 2, ' ', 0)
	for _, d := range decisions() {
		fmt.Fprintf(table, "\nOn class %q: %s\nRIGHTS\tKEEP\tPVC\tPV\tHOST PVC\tHOST PV\tREASONS\n", d.class, d.name)
		for _, reach := range []string{"none", "read", "patch", "sync"} {
			for _, keep := range []config.KeepDeleted{{}, {For: keptFor.String()}} {
				if d.class != "" || reach == "sync" {
					fmt.Fprintf(table, "%s\t%s\t%s\n", reach, cmp.Or(keep.For, "off"), d.endingUnder(t, setup{Reach: reach, KeepDeleted: keep}))
				}
			}
		}
	}
	err := table.Flush()
	if err == nil && *update {
		err = os.WriteFile(file, []byte(got.String()), 0o600)
	}
	want, readErr := os.ReadFile(file)
	if err != nil || readErr != nil {
		t.Fatal(err, readErr)
	}
	if diff := udiff.Unified(file, "now", string(want), got.String()); diff != "" {
		t.Errorf("if this change is meant, run the test with -update:\n%s", diff)
	}
}
