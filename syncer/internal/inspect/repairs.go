package inspect

import (
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/view"
)

// Repairs is what a command that writes would do, or has done.
type Repairs struct {
	Items []Repair `json:"items"`
	Notes []string `json:"notes,omitempty"`
}

// Repair is that for one object.
type Repair struct {
	identity
	HostName string    `json:"hostName,omitempty"`
	Size     string    `json:"size,omitempty"`
	Created  time.Time `json:"created,omitzero"`
	Effect   string    `json:"effect"`
	Blocked  bool      `json:"blocked,omitempty"`
	Done     bool      `json:"done,omitempty"`
	Error    string    `json:"error,omitempty"`
}

// About returns the repair as one of a pair, which need not be of a kind that is synced.
func (r Repair) About(table kind.Table, pair view.Pair) Repair {
	r.identity = identity{pair: pair, Kind: pair.Kind, Namespace: pair.Key.Namespace, Name: pair.Key.Name}
	for _, d := range table {
		if d.Kind() == pair.Kind {
			r.of = d
		}
	}
	return r
}

// Noun is what the kind is called in a table.
func (r Repair) Noun() string {
	if r.of == nil {
		return string(r.Kind)
	}
	return r.of.Noun()
}

func (r Repairs) objects() (ids []identity) {
	for _, item := range r.Items {
		if !item.Blocked && item.Error == "" {
			ids = append(ids, item.identity)
		}
	}
	return ids
}

func (r Repairs) writeText(p *printer) {
	rows := p.header("KIND", "NAME", "HOST NAME", "SIZE", "AGE", "EFFECT")
	for _, item := range r.Items {
		age := "-"
		if !item.Created.IsZero() {
			age = duration.HumanDuration(time.Since(item.Created))
		}
		if item.Blocked {
			item.Effect = "BLOCKED: " + item.Effect
		}
		rows = append(rows, row{cells: []string{item.Noun(), item.pair.Name(), orDash(item.HostName), orDash(item.Size), age, item.Effect}})
	}
	p.table(rows)
}

// Version is that of the binary.
type Version struct {
	Version   string `json:"version"`
	GoVersion string `json:"goVersion"`
	Platform  string `json:"platform"`
}

func (v Version) objects() []identity { return []identity{{Name: v.Version}} }

func (v Version) writeText(p *printer) { p.line("volbridge version " + v.Version) }
