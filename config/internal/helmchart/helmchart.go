// Package helmchart reads a copy of vCluster's chart, so that values can be judged by it and not by our tables.
package helmchart

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

const (
	chartFile  = "Chart.yaml"
	valuesFile = "values.yaml"
	schemaFile = "values.schema.json"
	// mostUnpacked bounds what is read of an archive. vCluster's is under 1 MiB.
	mostUnpacked = 100 << 20
)

// Load reads a chart's directory or archive. It returns nil for the empty path. The version, which may be
// zero, is what the user says that the chart is.
func Load(path string, version vcluster.Version) (*vcluster.Copy, error) {
	if path == "" {
		return nil, nil
	}
	files, err := read(path)
	var chart *vcluster.Copy
	if err == nil {
		chart, err = parse(path, files, version)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the chart %s: %w", path, err)
	}
	return chart, nil
}

func wanted() []string { return []string{chartFile, valuesFile, schemaFile} }

func read(path string) (map[string][]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return readArchive(path)
	}
	files := map[string][]byte{}
	for _, name := range wanted() {
		if files[name], err = yamltree.ReadFile(filepath.Join(path, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return files, nil
}

func readArchive(path string) (map[string][]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("it is neither a directory nor a .tgz from helm pull: %w", err)
	}
	files, archive := map[string][]byte{}, tar.NewReader(io.LimitReader(unzipped, mostUnpacked))
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, err
		}
		// Everything is in one directory, named for the chart.
		if _, name, _ := strings.Cut(strings.TrimPrefix(header.Name, "./"), "/"); slices.Contains(wanted(), name) {
			if files[name], err = yamltree.ReadAll(archive); err != nil {
				return nil, err
			}
		}
	}
}

func parse(path string, files map[string][]byte, claimed vcluster.Version) (*vcluster.Copy, error) {
	trees := map[string]*yamltree.Node{}
	for _, name := range []string{chartFile, valuesFile} {
		if files[name] == nil {
			return nil, fmt.Errorf("it has no %s", name)
		}
		file, err := yamltree.Parse(filepath.Join(path, name), files[name])
		if err != nil {
			return nil, err
		}
		trees[name] = yamltree.Merge(file.Documents...)
	}
	name := trees[chartFile].Get("name").Scalar()
	distro, ok := vcluster.DistroOfChart(name)
	// A fork may have another name, and a parent chart any.
	if !ok && (!vcluster.Recognises(trees[valuesFile]) || vcluster.LooksLikeParent(trees[valuesFile])) {
		return nil, fmt.Errorf("it is the chart %s, not vCluster's", finding.Quote(name))
	}
	chart := &vcluster.Copy{Path: path, Distro: distro, Defaults: trees[valuesFile], Version: claimed}
	// A chart in vCluster's repository has the version 0.0.1.
	if own, err := vcluster.ParseVersion(trees[chartFile].Get("version").Scalar()); err == nil && !own.IsOlder() {
		if !claimed.IsZero() && !claimed.IsSameMinor(own) {
			return nil, fmt.Errorf("it is vcluster %s, not %s", own, claimed)
		}
		chart.Version = own
	}
	if files[schemaFile] == nil {
		chart.Notes = append(chart.Notes, "it has no "+schemaFile+", so only its defaults and its version are used")
		return chart.Completed(), nil
	}
	var err error
	if chart.Keys, err = shape.FromJSONSchema(files[schemaFile]); err == nil {
		chart.Validate, err = compileSchema(files[schemaFile])
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", schemaFile, err)
	}
	return chart.Completed(), nil
}
