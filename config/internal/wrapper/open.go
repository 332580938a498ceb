package wrapper

import (
	"path/filepath"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Open parses the text of a file that is to be changed, and finds its values. A Chart.yaml beside the file is
// read; "-", for standard input, has none.
func Open(name string, data []byte) (*yamltree.File, []Values, error) {
	var parent *ParentChart
	if name == "-" {
		name = "<stdin>"
	} else {
		parent = ReadParentChart(filepath.Dir(name))
	}
	file, err := yamltree.Parse(name, data)
	if err != nil {
		return nil, nil, finding.AsError(finding.Unreadable(err))
	}
	return file, Find(file, parent), nil
}
