package syncer

import (
	"runtime"

	"github.com/volbridge/volbridge/syncer/internal/inspect"
	"github.com/volbridge/volbridge/syncer/internal/kinds"
)

// Output says where and how a command prints its answer.
type Output = inspect.Output

// PrintVersion prints the version of the binary.
func PrintVersion(out Output, version string) error {
	return out.Print(inspect.Version{Version: version, GoVersion: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH})
}

// Print prints the items. outcomes has an entry for each that has been carried out, and nil for success.
func (r *Repair) Print(out Output, outcomes []error) error {
	report, table := inspect.Repairs{Items: []inspect.Repair{}, Notes: r.Notes}, kinds.Table()
	for i, item := range r.Items {
		shown := inspect.Repair{HostName: item.HostName, Size: item.Size, Created: item.Created, Effect: item.Effect, Blocked: item.Blocked}
		if i < len(outcomes) && outcomes[i] != nil {
			shown.Error = outcomes[i].Error()
		}
		shown.Done = i < len(outcomes) && outcomes[i] == nil
		report.Items = append(report.Items, shown.About(table, item.pair))
	}
	return out.Print(report)
}

// String names the item's object, as in "PVC shop/data".
func (i RepairItem) String() string {
	return inspect.Repair{}.About(kinds.Table(), i.pair).Noun() + " " + i.pair.Name()
}
