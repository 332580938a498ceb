package wrapper

import (
	"path/filepath"
	"strings"

	"github.com/volbridge/volbridge/config/internal/filetree"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

func (r *reader) argoChart(source place) bool {
	if isOverruled(source) {
		return false
	}
	chart := source.below("chart")
	if chart.value() == nil && strings.HasPrefix(source.text("repoURL"), "oci://") {
		chart = source.below("repoURL")
	}
	return r.takeNameAndVersion(chart, source.below("targetRevision"))
}

// isOverruled reports whether Argo CD ignores source, as it does when sources has any.
func isOverruled(source place) bool {
	isLone := keyOf(source) == "source"
	source.path = source.path.Parent()
	return isLone && len(source.get("sources").Elements()) > 0
}

func (r *reader) argoFiles(list place) {
	helm := list
	helm.path = list.path.Parent()
	for _, item := range list.items() {
		name := item.text("")
		_, inRepository, _ := strings.Cut(name, "/")
		found, isFound := r.fromRepositoryRoot(inRepository)
		if !strings.HasPrefix(name, "$") {
			found = filepath.Join(r.chartDir, name)
			_, err := r.tree.Stat(found)
			isFound = r.chartDir != "" && err == nil
		}
		switch {
		case isFound:
			r.open(item, found)
		case name == "values.yaml" && r.chartDir == "":
			// These are the chart's defaults.
		case vcluster.IsUnfilled(name):
			r.unread(item, finding.Quote(name)+" differs from one Application to the next", "give those files a release and a merge order in .volbridge.yaml")
		case helm.get("ignoreMissingValueFiles").IsTrue():
			r.HasOtherValues = true
		case !strings.HasPrefix(name, "$") && r.chartDir == "":
			r.unread(item, "Argo CD looks for "+finding.Quote(name)+" in the chart, not in your repository", "add the repository as a source with a ref, and write $REF/PATH")
		default:
			r.unread(item, finding.Quote(name)+" is not in the directories that were given", widenTree)
		}
	}
}

// fromRepositoryRoot finds a path that starts at the root of a repository. That root may lie above the
// tree, so each directory above the object is tried, the outermost first.
func (r *reader) fromRepositoryRoot(path string) (found string, ok bool) {
	if r.object.file.Source.Name == filetree.Stdin || path == "" {
		return "", false
	}
	for dir := filepath.Dir(r.tree.ID(r.object.file.Source.Name)); ; dir = filepath.Dir(dir) {
		if _, err := r.tree.Stat(filepath.Join(dir, path)); err == nil {
			found, ok = filepath.Join(dir, path), true
		}
		if _, err := r.tree.Stat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			return found, ok
		}
	}
}

func (r *reader) argoInline(helm place) {
	object, text := helm.below("valuesObject"), helm.below("values")
	switch {
	case object.value() == nil && !text.value().IsEmpty():
		r.inlineText(text)
		if !text.value().Is(yamltree.String) {
			r.Findings[len(r.Findings)-1].Remedy += ", or call the key valuesObject"
		}
	case !text.value().IsEmpty():
		r.Findings = append(r.Findings, finding.AsWarning(finding.New(text.entry().Pos, nil, finding.NoEffect,
			"helm.values has no effect: Argo CD uses valuesObject in its place", "move what it says into valuesObject")))
		fallthrough
	default:
		r.inline(object)
	}
}

func (r *reader) argoParameters(list place) {
	r.parameters(origin{place: list, form: asParameters, hasForceString: true})
}

func (r *reader) argoTemplatePatch(place) { r.unreadable(r.object.below("spec.templatePatch")) }

func applicationSetReleaseName(set, _ place) string {
	if set.get("spec.goTemplate").IsTrue() {
		return EscapedReleaseName
	}
	// Without goTemplate, Argo CD leaves a name that it does not know as it is.
	return HelmReleaseName
}

// argoParentCharts returns what the sources of an Application give to vCluster through a parent chart in the tree.
func (f *Finder) argoParentCharts(object place) []Values {
	var found []Values
	if object.group() != "argoproj.io" {
		return nil
	}
	for _, r := range f.releases(reader{object: object, home: object.file}) {
		chartFile, ok := r.fromRepositoryRoot(filepath.Join(r.release.text("path"), "Chart.yaml"))
		if !ok || r.release.get("path") == nil || r.release.get("helm") == nil || isOverruled(r.release) {
			continue
		}
		r.chartDir = filepath.Dir(chartFile)
		if defaults := filepath.Join(r.chartDir, "values.yaml"); f.exists(defaults) {
			r.open(r.release.below("path"), defaults)
		}
		subcharts, _ := f.parentIn(r.chartDir).subcharts(r.values())
		found = append(found, subcharts...)
	}
	return found
}

func (f *Finder) exists(name string) bool {
	_, err := f.tree.Stat(name)
	return err == nil
}
