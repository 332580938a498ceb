// Package wrapper finds the values in a file: bare, under a parent chart's key, or inside an object that
// installs the chart. It follows the references of such an object, and puts changed values back.
package wrapper

import (
	"slices"
	"strings"

	"k8s.io/utils/lru"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/config/internal/filetree"
	"github.com/volbridge/volbridge/config/internal/settingsv1"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
	"github.com/volbridge/volbridge/config/words"
)

// Finder finds values in the files of one tree.
type Finder struct {
	tree    *filetree.Tree
	parents map[string]*parentChart
	objects objectIndex
	// hasNoWrapper holds, by ID, the resources that a kustomization need not read again.
	hasNoWrapper map[string]bool
}

// NewFinder returns a Finder that follows references as far as tree reaches.
func NewFinder(tree *filetree.Tree) *Finder {
	return &Finder{tree: tree, parents: map[string]*parentChart{}, objects: objectIndex{tree: tree, recent: lru.New(filetree.RecentFiles)}, hasNoWrapper: map[string]bool{}}
}

// Tree returns the directories in which references are followed.
func (f *Finder) Tree() *filetree.Tree { return f.tree }

// Find returns the values in a file. Documents that are neither values nor a wrapper of vCluster's
// chart are left out.
func (f *Finder) Find(file *yamltree.File) []Values {
	var found []Values
	settings, bare := Values{Kind: Settings}, Values{Kind: Bare}
	hasSettings, isForTool := slices.ContainsFunc(file.Documents, isSettings), isToolFile(file)
	for _, document := range documentsOf(file) {
		switch {
		case isSettings(document.root):
			settings.add(document.root, origin{place: document})
		case isForTool || document.get("apiVersion") != nil || document.get("kind") != nil:
			for _, object := range document.objects() {
				found = append(found, f.read(reader{object: object, home: file})...)
			}
		case hasSettings && vcluster.IsOverlay(document.root, settingsv1.Keys()):
			settings.add(document.root, origin{place: document})
		default:
			bare.addDocument(document)
		}
	}
	if len(file.Documents) == 0 {
		bare.add(nil, origin{place: place{file: file}})
	}
	if len(settings.Layers) > 0 {
		found = append(found, settings)
	}
	if len(bare.Layers) > 0 {
		found = append(found, findInBare(bare, f.parentBeside(file))...)
	}
	return found
}

// FindToMerge is Find for a file that is said to be a layer. That may be a wrapper that names no chart, as a kustomize patch is.
func (f *Finder) FindToMerge(file *yamltree.File) []Values {
	found := f.Find(file)
	if len(found) > 0 {
		return found
	}
	for _, document := range documentsOf(file) {
		found = append(found, f.read(reader{object: document, home: file, isPatch: true})...)
	}
	return found
}

// isSettings also takes a file whose apiVersion is misspelt, so that the slip is reported.
func isSettings(document *yamltree.Node) bool {
	version := document.Get("apiVersion")
	if version == nil || document.Get("kind") != nil {
		return false
	}
	_, isNear := words.Nearest(version.Text, []string{config.APIVersion})
	return isNear || strings.HasPrefix(version.Text, "volbridge") || document.Get("sync.toHost") != nil || document.Get("sync.fromHost") != nil
}
