package wrapper

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/volbridge/volbridge/config/internal/filetree"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// reader collects the values of one release of a wrapper.
type reader struct {
	*Finder
	Values
	format format
	object place
	// home is the file near which other objects are looked for: the object's, or that of its overlay.
	home *yamltree.File
	// isPatch takes a release that names no chart for vCluster's.
	isPatch bool
	// chartDir is the directory of a parent chart that the release installs. It is "" for vCluster's own.
	chartDir string
}

// read returns the values of each release of r.object that installs vCluster.
func (f *Finder) read(blank reader) []Values {
	var found []Values
	for _, r := range f.releases(blank) {
		if r.takeChart() {
			found = append(found, r.values())
		}
	}
	return found
}

// releaseReader is a reader at one release.
type releaseReader struct {
	reader
	release place
}

func (f *Finder) releases(r reader) []*releaseReader {
	var releases []*releaseReader
	for _, format := range formats() {
		if !format.matches(r.object) {
			continue
		}
		r.Finder, r.format, r.Values = f, format, Values{Kind: Manifest, IsTemplate: format.isTemplate, Files: []string{r.object.file.Source.Name}}
		for _, pattern := range format.releases {
			for _, release := range r.object.all(pattern) {
				releases = append(releases, &releaseReader{r, release})
			}
		}
	}
	return releases
}

func (r *releaseReader) takeChart() bool {
	chart, version := r.release.below(r.format.chart), r.release.below(r.format.version)
	switch {
	case r.isPatch:
		r.takeVersionIfGiven(version)
		return chart.value() == nil && r.release.get("chartRef") == nil
	case r.format.findChart != nil:
		return r.format.findChart(&r.reader, r.release)
	case r.format.isAlwaysOurs:
		if !r.takeName(chart) && chart.value() == nil {
			r.ChartDistro, r.chartNames = vcluster.K3s, append(r.chartNames, chart)
		}
		r.takeVersionIfGiven(version)
		return true
	}
	return r.takeNameAndVersion(chart, version)
}

func (r *releaseReader) values() Values {
	if r.format.releaseName != nil {
		r.ReleaseName = r.format.releaseName(r.object, r.release)
	}
	r.IsInOuterChart = r.isInOuterChart(r.object.file.Source.Name)
	r.KnownName = r.knownName()
	for _, source := range r.format.sources {
		source.read(&r.reader, r.release.below(source.path))
	}
	if len(r.Layers) == 0 {
		r.add(nil, origin{place: r.release, form: readOnly})
	}
	return r.Values
}

// takeName reports whether a chart's name or address is vCluster's, and if so records it.
func (r *reader) takeName(chart place) bool {
	address := chart.text("")
	distro, ok := vcluster.DistroOfChart(path.Base(address))
	// A directory of that name is as likely to hold a parent chart.
	if !ok || strings.HasPrefix(address, ".") || strings.HasPrefix(address, "/") {
		return false
	}
	r.ChartDistro = distro
	if !strings.Contains(address, "://") {
		r.chartNames = append(r.chartNames, chart)
	}
	return true
}

func (r *reader) takeNameAndVersion(chart, version place) bool {
	if !r.takeName(chart) {
		return false
	}
	r.versions = append(r.versions, version)
	r.pin(version.value())
	return true
}

func (r *reader) takeVersionIfGiven(version place) {
	if version.value() != nil {
		r.pin(version.value())
	}
	if version.value() != nil || !r.isPatch {
		r.versions = append(r.versions, version)
	}
}

// inline reads values that are part of the object.
func (r *reader) inline(at place) {
	if value := at.value(); vcluster.IsUnfilled(value.Scalar()) {
		r.unread(at, "they are filled in later", renderFirst)
	} else {
		r.add(value, origin{place: at})
	}
}

// inlineText reads values that a string holds.
func (r *reader) inlineText(at place) {
	holder := at.value()
	if holder == nil {
		holder = yamltree.NewString("")
	}
	if !holder.Is(yamltree.String) {
		r.add(holder, origin{place: at})
		r.Findings = append(r.Findings, finding.New(at.entry().Pos, nil, finding.WrongType, keyOf(at)+" must be text", `write "`+keyOf(at)+`: |"`))
		return
	}
	r.addText(holder, origin{place: at, form: asText})
}

func (r *reader) addText(holder *yamltree.Node, at origin) {
	file, err := yamltree.ParseEmbedded(holder)
	if err != nil && r.IsTemplate && strings.Contains(holder.Text, "{{") {
		if file, err = yamltree.ParseTemplate(holder); err != nil || len(file.Documents) == 0 {
			r.unread(at.place, "they are a template that is no YAML until it is rendered", renderFirst)
			return
		}
		r.IsUnrendered, r.HasOtherValues, at.form = true, true, readOnly
	}
	switch {
	case err != nil:
		r.Findings = append(r.Findings, finding.Unreadable(err))
		file = &yamltree.File{}
	case len(file.Documents) == 1 && vcluster.IsUnfilled(file.Documents[0].Text):
		r.unread(at.place, "they are filled in later", renderFirst)
		return
	}
	at.embedded = file
	for i, document := range file.Documents {
		at.isLaterDocument = i > 0 || file.StartsEmpty
		r.add(document, at)
	}
	if len(file.Documents) == 0 {
		r.add(nil, at)
	}
}

// files reads a list of files, each relative to the object's.
func (r *reader) files(list place) {
	for _, name := range list.items() {
		r.file(name)
	}
}

func (r *reader) file(name place) { r.fileAt(name, name.file, name.text("")) }

// fileAt reads the file that reference names, at a path that starts beside another file.
func (r *reader) fileAt(reference place, beside *yamltree.File, name string) {
	switch {
	case vcluster.IsUnfilled(name) || filetree.IsForOtherTool(name):
		r.unread(reference, finding.Quote(name)+" is a template", renderFirst)
	case strings.Contains(name, "://") || beside.Source.Name == filetree.Stdin || filepath.IsAbs(name):
		r.unreadFile(reference, name, filetree.ErrOutside)
	default:
		r.open(reference, filepath.Join(filepath.Dir(beside.Source.Name), name))
	}
}

func (r *reader) open(reference place, name string) {
	file, err := r.tree.Open(name)
	if broken := (*yamltree.Error)(nil); errors.As(err, &broken) {
		r.Findings, r.HasOtherValues = append(r.Findings, finding.Unreadable(broken)), true
		r.addFile(broken.Pos.Source.Name)
		return
	} else if err != nil {
		r.unreadFile(reference, name, err)
		return
	}
	r.addFile(file.Source.Name)
	for _, document := range documentsOf(file) {
		r.addDocument(document)
	}
	if file.Source.HelmTitle != "" {
		r.Findings = append(r.Findings, finding.HelmTitle(file))
	}
}

// Remedies for values that are not read.
const (
	renderFirst = "render them and lint the result, with --for and this release"
	onTheirOwn  = "lint them on their own, with --for and this release"
	widenTree   = "lint a directory that holds them too, or name one with --root"
)

func (r *reader) unreadFile(reference place, name string, err error) {
	r.unread(reference, fmt.Sprintf("%s cannot be read: %v", finding.Quote(name), err), widenTree)
}

// unreadable warns of a key whose values are never read.
func (r *reader) unreadable(at place) {
	if !at.value().IsEmpty() {
		r.unread(at, "volbridge does not read that key", onTheirOwn)
	}
}

func (r *reader) unread(at place, cause, remedy string) {
	r.HasOtherValues = true
	r.Findings = append(r.Findings, finding.AsWarning(finding.New(at.entry().Pos, nil, finding.UnreadValues,
		"the values from "+keyOf(at)+" are not checked: "+cause, remedy)))
}

// keyOf returns the last key on the way to a place.
func keyOf(at place) string {
	path := at.path
	for len(path) > 1 && path[len(path)-1].IsItem {
		path = path.Parent()
	}
	return path[len(path)-1].Key
}
