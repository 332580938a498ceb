package election

import (
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// plane is a control plane's datastore, and what its standby syncer has seen.
type plane struct {
	mark tenantMark
	seen observer
}

// world is the host's Lease, with the steps of a renewal spelt out.
type world struct {
	owner ownerMark
	beats int
}

func (w *world) renewFrom(p *plane) {
	w.beats++
	beat := strconv.Itoa(w.beats)
	p.mark, w.owner = tenantMark{Beats: []string{w.owner.Beat, beat}}, ownerMark{Beat: beat, Ousted: w.owner.Ousted}
}

func (w *world) standingOf(p *plane) Standing {
	return p.seen.see(sight{owner: w.owner, tenant: &p.mark}, time.Now())
}

func TestStanding(t *testing.T) {
	for name, test := range map[string]struct {
		owner  ownerMark
		tenant *tenantMark
		want   Standing
	}{
		"a Lease of the first release":   {ownerMark{}, &tenantMark{}, Unknown},
		"no right to the tenant's Lease": {ownerMark{Beat: "a"}, nil, Unknown},
		"killed between its two writes":  {ownerMark{Beat: "a"}, &tenantMark{Beats: []string{"a", "b"}}, Owner},
		"an empty datastore":             {ownerMark{Beat: "a"}, &tenantMark{}, Behind},
		"remembers a live owner":         {ownerMark{}, &tenantMark{Excluded: true}, Excluded},
		"handed over to it":              {ownerMark{Beat: "b", HandedOver: true, Ousted: "a"}, &tenantMark{Beats: []string{"b"}}, Owner},
		"handed over to another":         {ownerMark{Beat: "b", HandedOver: true}, &tenantMark{}, Excluded},
		"handed away while it was down":  {ownerMark{Beat: "z", Ousted: "a"}, &tenantMark{Beats: []string{"", "a"}}, Excluded},
		"lost its datastore since then":  {ownerMark{Beat: "z", Ousted: "a"}, &tenantMark{}, Behind},
	} {
		if got := new(observer).see(sight{owner: test.owner, tenant: test.tenant}, time.Now()); got != test.want {
			t.Errorf("%s: got standing %d, want %d", name, got, test.want)
		}
	}
}

// Whatever happens to the owner's datastore, its replicas are never excluded. A copy is, by its second look at a live owner.
func TestOnlyASecondControlPlaneIsExcluded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, original, backup := &world{}, &plane{}, tenantMark{}
		w.renewFrom(original)
		t.Repeat(map[string]func(*rapid.T){
			"renew":   func(*rapid.T) { w.renewFrom(original) },
			"back up": func(*rapid.T) { backup = original.mark },
			"roll back or wipe": func(t *rapid.T) {
				original.mark = rapid.SampledFrom([]tenantMark{backup, {}}).Draw(t, "datastore")
				original.seen.fail()
			},
			"a replica looks": func(t *rapid.T) {
				if w.standingOf(original) == Excluded {
					t.Fatal("a replica is excluded")
				}
			},
			"a copy starts beside it": func(t *rapid.T) {
				restored := &plane{mark: backup}
				w.renewFrom(original)
				first := w.standingOf(restored)
				w.renewFrom(original)
				if second := w.standingOf(restored); first != Behind || second != Excluded {
					t.Fatalf("a copy has the standings %d and %d", first, second)
				}
			},
		})
	})
}

func TestWhichTakeoverMayBeACopys(t *testing.T) {
	c := &Candidate{Instance: "dev-0", Server: "localhost", Home: "team-a"}
	for name, test := range map[string]struct {
		owner    ownerMark
		standing Standing
		want     bool
	}{
		"a restart":                                {ownerMark{Post: c.post(), Home: "team-a"}, Owner, false},
		"a replica":                                {ownerMark{Post: "dev-1", Home: "team-a"}, Owner, false},
		"an upgrade":                               {ownerMark{}, Owner, false},
		"after a handover":                         {ownerMark{HandedOver: true}, Owner, false},
		"the same syncer on a new datastore":       {ownerMark{Post: c.post(), Home: "team-a"}, Behind, false},
		"another syncer on an older one":           {ownerMark{Post: "dev-1", Home: "team-a"}, Behind, true},
		"an upgrade on an older one":               {ownerMark{}, Behind, true},
		"its namesake in another namespace":        {ownerMark{Post: c.post(), Home: "prod"}, Behind, true},
		"a copy that was made while it was paused": {ownerMark{Post: c.post(), Home: "prod"}, Owner, true},
	} {
		if got := c.mayBeCopy(test.owner, test.standing); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
