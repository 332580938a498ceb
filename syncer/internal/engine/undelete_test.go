package engine_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

func keeping(reach string, hasController bool) setup {
	return setup{Reach: reach, Controller: hasController, KeepDeleted: config.KeepDeleted{For: keptFor.String()}}
}

// `undelete --replace` is typed in time, and what it waits for takes longer than the disk has left.
func TestDiskOutlastsItsTimeWhileItWaitsToReplaceAClaim(t *testing.T) {
	for _, delay := range []string{"a pod", "the keeper"} {
		for _, policy := range []corev1.PersistentVolumeReclaimPolicy{destroy, retain} {
			for _, hasController := range []bool{false, true} {
				t.Run(fmt.Sprint(delay, ",", policy, ",controller ", hasController), func(t *testing.T) {
					inModel(t, keeping("patch", hasController), func(t *testing.T, m *model) {
						if policy == retain {
							changePolicy(m, m.volumes(view.Tenant)[0], 0)
						}
						replaceLate(t, m, delay == "a pod")
					})
				})
			}
		}
	}
}

func replaceLate(t *testing.T, m *model, isHeldByPod bool) {
	m.delete(view.Tenant, m.claims(view.Tenant)[0])
	m.settle(false)
	kept := m.keptClaims()[0]
	makeClaim(m, 0, 0)
	m.settle(false)
	time.Sleep(time.Until(kept.Until) - time.Minute)

	present := m.claims(view.Tenant)[0]
	if isHeldByPod {
		togglePod(m, present, 0)
	}
	edit(&m.api, view.Tenant, present, func(claim *corev1.PersistentVolumeClaim) { translate.LeaveNameTo(claim, kept.Claim.UID) })
	m.delete(view.Tenant, present)
	if m.setup.Controller && !isHeldByPod {
		m.stopController()
	}
	if m.setup.Controller || isHeldByPod {
		m.settle(false)
	}
	if time.Sleep(2 * time.Minute); m.setup.Controller {
		m.restartController()
	}
	m.settle(false)
	m.pods = nil
	m.settle(false)
	makeClaim(m, 0, 0)
	m.settle(false)
	if got := m.claims(view.Tenant)[0].Spec.VolumeName; got != kept.Claim.Spec.VolumeName {
		t.Errorf("the next claim of the name has %q, not %q", got, kept.Claim.Spec.VolumeName)
	}
}

// The controller is uninstalled just as a host claim is deleted by accident. policy.keepDeleted is not meant for that disk.
func TestSyncerSetsNoEndForADiskThatNoOneGaveUp(t *testing.T) {
	inModel(t, keeping("patch", true), func(t *testing.T, m *model) {
		claim := m.claims(view.Tenant)[0]
		hostDeletesClaim(m, 0, 0)
		m.stopController()
		m.release()
		m.settle(false)
		m.delete(view.Tenant, claim)
		m.settle(false)
		time.Sleep(10 * hostKeepsFor)
		if m.settle(false); m.volume(view.Host, claim.Spec.VolumeName) == nil {
			t.Error("the disk has gone")
		}
	})
}

func TestClaimThatCannotHaveItsKeptDiskBackIsLost(t *testing.T) {
	for name, lose := range map[string]func(*model){
		"no one may give it": func(m *model) {
			before := m.takeBackup()
			m.delete(view.Tenant, m.claims(view.Tenant)[0])
			m.settle(false)
			m.stopController()
			m.release()
			m.loseDatastore(before)
		},
		"it has grown": func(m *model) {
			hostDeletesClaim(m, 0, 0)
			growClaim(m, m.claims(view.Tenant)[0], 7)
			m.runHost()
			recoverOrphans(m, 0, 0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inModel(t, keeping("read", true), func(t *testing.T, m *model) {
				lose(m)
				if m.settle(false); m.claims(view.Tenant)[0].Status.Phase != corev1.ClaimLost {
					t.Errorf("the claim is %s", m.claims(view.Tenant)[0].Status.Phase)
				}
			})
		})
	}
}

// The host claim has been made, and the controller is uninstalled before it has seen that.
func TestSyncerFinishesAnUndeleteThatTheControllerLeft(t *testing.T) {
	inModel(t, keeping("patch", true), func(t *testing.T, m *model) {
		kept := deleteAndKeep(m)
		m.stopController()
		m.violate(m.create(view.Tenant, translate.Undeleted(kept, kept.Name)))
		late := m.planFor(view.Pair{Kind: view.Claim, Key: client.ObjectKeyFromObject(kept)}).Writes
		m.release()
		m.command(late)
		if m.settle(false); !m.isSettledOn(m.claims(view.Tenant)[0], kept.Spec.VolumeName) {
			t.Errorf("the claim is told: %s", m.planFor(view.Pair{Kind: view.Claim, Key: client.ObjectKeyFromObject(kept)}).Verdict.Text())
		}
	})
}

// Each run is one that a long search has found.
func TestWaitsAroundAnUndeleteNameTheirCause(t *testing.T) {
	const over = "undelete over a claim, or one that is being deleted"
	for name, test := range map[string]struct {
		with setup
		run  []action
	}{
		"the winner of a race is deleted in turn": {setup{Binder: true, Reach: "read", Controller: true}, []action{
			{"move a volume and wipe its annotations", 5, 10}, {"undelete", 8, 5}, {"undelete", 6, 6}, {"settle", 4, 10}, {"change a reclaim policy and delete the claim", 5, 1},
		}},
		"the claim never had a disk": {setup{Reach: "none", Controller: true, Admission: true, EchoFirst: true}, []action{
			{"delete a claim", 10, 3}, {"make a claim", 2, 10}, {"move a volume and wipe its annotations", 10, 0}, {over, 8, 10}, {"settle", 8, 0}, {"recover", 7, 9},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			if err := play(t, test.with, test.run, kinds.Table()); err != nil {
				t.Fatal(err)
			}
		})
	}
}

// A backup tool on the host makes the host claim again, at any point of an undelete.
func TestUndeleteEndsThoughItsHostClaimIsMadeAgain(t *testing.T) {
	steps := []string{"decide on one pair", "decide on one pair", "a cache catches up", "a cache catches up", "the host's controllers run"}
	for seed := range uint64(150) {
		random, run := rand.New(rand.NewPCG(seed, 0)), []action{{Name: "make a claim"}, {Name: "settle"}, {Name: "undelete"}}
		for range random.IntN(40) {
			run = append(run, action{steps[random.IntN(len(steps))], random.IntN(12), random.IntN(12)})
		}
		with := setup{Binder: seed%2 == 0, Reach: []string{"patch", "sync"}[seed/2%2], Controller: seed%3 == 0, KeepDeleted: config.KeepDeleted{For: keptFor.String()}}
		if err := play(t, with, append(run, action{Name: "the host makes a claim again"}), kinds.Table()); err != nil {
			t.Fatal(err)
		}
	}
}

// deleteAndKeep deletes the model's one claim, and returns it as its kept disk has it.
func deleteAndKeep(m *model) *corev1.PersistentVolumeClaim {
	m.delete(view.Tenant, m.claims(view.Tenant)[0])
	m.settle(false)
	return m.keptClaims()[0].Claim
}

// The host claim that an undelete has made outlives the disk, and the next claim of its name adopts it.
func TestClaimIsToldThatTheDiskOfItsUndeleteWasPruned(t *testing.T) {
	inModel(t, keeping("sync", true), func(t *testing.T, m *model) {
		kept := deleteAndKeep(m)
		at := translate.Placement{Class: kept.Spec.StorageClassName, Volume: kept.Spec.VolumeName, Undeletes: kept.UID}
		pruneKeptDisk(m, 0, 0)
		m.settle(false)
		m.violate(m.create(view.Host, m.env.Names.HostClaim(translate.Undeleted(kept, kept.Name), at)))
		makeClaim(m, 0, 0)
		m.settle(false)
		verdict := m.planFor(view.Pair{Kind: view.Claim, Key: client.ObjectKeyFromObject(kept)}).Verdict
		if !strings.Contains(verdict.Message, "no longer kept") || m.violation != nil {
			t.Errorf("the claim is told %q, and the broken promise is: %v", verdict.Message, m.violation)
		}
	})
}

// The time for the undelete ends just as the host claim gets the disk, on which a pod may write from then on.
func TestDiskOfAnAbandonedUndeleteIsKeptAnew(t *testing.T) {
	inModel(t, keeping("sync", true), func(t *testing.T, m *model) {
		kept := deleteAndKeep(m)
		m.violate(m.create(view.Tenant, translate.Undeleted(kept, kept.Name)))
		for i := 0; i < 5 && len(m.ourHostClaims()) == 0; i++ {
			m.command(m.planFor(view.Pair{Kind: view.Claim, Key: client.ObjectKeyFromObject(kept)}).Writes)
		}
		m.runController(func(int) int { return 0 })
		m.runHost()
		if phase := m.ourHostClaims()[0].Status.Phase; phase != corev1.ClaimBound {
			t.Fatalf("the host claim is %s", phase)
		}
		time.Sleep(keptFor)

		m.delete(view.Tenant, m.claims(view.Tenant)[0])
		m.settle(false)
		if m.volume(view.Host, kept.Spec.VolumeName) == nil || m.violation != nil {
			t.Errorf("the disk has gone, or this promise is broken: %v", m.violation)
		}
	})
}

// The volume is pointed at another claim just as it is undeleted.
func TestUndeleteIsToldThatItsDiskWasTakenForAnotherUse(t *testing.T) {
	run := []action{{"make a claim", 1, 10}, {"remove a copy by force", 0, 3}, {"undelete", 7, 9}, {"undelete", 9, 9}, {"change a claimRef", 10, 7}}
	if err := play(t, keeping("sync", true), run, kinds.Table()); err != nil {
		t.Fatal(err)
	}
}

// The second claim is deleted and undeleted in turn, before the host controller has given it the first one's disk.
func TestUndeleteOfAnUnfinishedUndeleteGetsTheDisk(t *testing.T) {
	run := []action{
		{"undelete", 4, 10}, {"a claim is bound while the cache of volumes lags", 8, 8}, {"undelete over a claim, or one that is being deleted", 4, 5},
		{"settle", 4, 7}, {"a claim is bound while the cache of volumes lags", 10, 5}, {"lose or regain the tenant's cluster rights", 2, 8},
	}
	with := setup{Binder: true, Reach: "patch", Controller: true, EchoFirst: true, DropsLabel: true, KeepDeleted: config.KeepDeleted{For: keptFor.String()}}
	if err := play(t, with, run, kinds.Table()); err != nil {
		t.Fatal(err)
	}
}

// The tenant still has the Released volume, which names the first claim.
func TestRetainedDiskOfAnAbandonedUndeleteCanBeUndeletedAgain(t *testing.T) {
	inModel(t, keeping("patch", false), func(t *testing.T, m *model) {
		thenDeleteItsClaim(changePolicy)(m, m.volumes(view.Tenant)[0], 0)
		m.settle(false)
		kept := m.keptClaims()[0].Claim
		pair := view.Pair{Kind: view.Claim, Key: client.ObjectKeyFromObject(kept)}
		m.violate(m.create(view.Tenant, translate.Undeleted(kept, kept.Name)))
		m.command(m.planFor(pair).Writes)
		m.runHost()
		m.delete(view.Tenant, m.claims(view.Tenant)[0])
		m.runTenant()
		for range 2 {
			m.command(m.planFor(pair).Writes)
		}
		if m.settle(false); len(m.keptClaims()) != 1 {
			t.Error("the disk is no longer listed as kept")
		}
	})
}
