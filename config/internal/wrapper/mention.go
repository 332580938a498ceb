package wrapper

import (
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

const (
	chartName = `vcluster(?:-k8s|-k0s|-eks)?(?:["'\s,;})]|$)`
	// restOfCommand goes on past a backslash at the end of a line.
	restOfCommand = `(?:[^\n]|\\\r?\n)*?`
)

// chartMention matches the ways in which any tool names one of vCluster's charts. Its first group that matches is the place.
var chartMention = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[^#\n]*?(?:` +
		// A key with "chart" in it, whose value, or whose "name" below it, is the chart.
		`\b(\w*(?i:chart)\w*)["']?[ \t]*[:?]?[:=][ \t]*(?:\r?\n(?:[ \t]+\w+:.*\n){0,3}?[ \t]+name:[ \t]*|\{[^}\n]*\bname:[ \t]*)?["']?(?:[^\s"']*/)?` + chartName +
		// Helm's own command line.
		`|\b(helm)[ \t]+(?:install|upgrade|template)` + restOfCommand +
		`(?:/` + chartName + `|\s` + chartName + restOfCommand + `--repo\b|--repo\b` + restOfCommand + `\s` + chartName + `))` +
		// An object that installs nothing else.
		`|^(kind):[ \t]*(?:VCluster|VirtualClusterInstance|VirtualClusterTemplate)\b`)
})

// valuesMention matches a key that only vCluster's values have.
var valuesMention = regexp.MustCompile(`(?m)^[ \t]+(toHost|fromHost|backingStore|hoststorageclasses):`)

// linesOf returns the line of each match.
func linesOf(pattern *regexp.Regexp, text string) []int {
	var lines []int
	line, counted := 1, 0
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		start := match[2+slices.IndexFunc(match[2:], func(index int) bool { return index >= 0 })]
		line, counted = line+strings.Count(text[counted:start], "\n"), start
		lines = append(lines, line)
	}
	return lines
}

// ChartMentions returns the lines on which a file of any language names vCluster's chart.
func ChartMentions(text string) []int {
	mayMatch := strings.Contains(text, "vcluster") || strings.Contains(text, "VCluster") || strings.Contains(text, "VirtualCluster")
	if !mayMatch || strings.Contains(text, "\x00") {
		return nil
	}
	return linesOf(chartMention(), text)
}

// ValuesMentions returns lines on which a file seems to hold vCluster's values. The file is nil if the text is no YAML.
func ValuesMentions(text string, file *yamltree.File) []int {
	if file != nil {
		if values := valuesWithin(yamltree.NewList(file.Documents...)); values != nil {
			return []int{values.Pos.Line}
		}
	}
	if !strings.Contains(text, "Host:") && !strings.Contains(text, "backingStore:") && !strings.Contains(text, "hoststorageclasses:") {
		return nil
	}
	return linesOf(valuesMention, text)
}

// valuesWithin returns vCluster's values below a key with "values" in its name, at any depth, or nil.
func valuesWithin(n *yamltree.Node) *yamltree.Node {
	for _, e := range n.Fields() {
		if strings.Contains(strings.ToLower(e.Key), "values") && vcluster.Recognises(e.Value) {
			return e.Value
		}
		if found := valuesWithin(e.Value); found != nil {
			return found
		}
	}
	for _, item := range n.Elements() {
		if found := valuesWithin(item); found != nil {
			return found
		}
	}
	return nil
}

// InUnknownObjects returns those of lines that lie in an object of a kind that is not read.
func InUnknownObjects(file *yamltree.File, lines []int) []int {
	documents := documentsOf(file)
	return slices.DeleteFunc(lines, func(line int) bool {
		next := sort.Search(len(documents), func(i int) bool { return documents[i].root.Pos.Line > line })
		document := documents[max(next-1, 0)]
		return document.get("kind") == nil || document.text("kind") == "List" || strings.HasSuffix(document.group(), ".toolkit.fluxcd.io") ||
			slices.ContainsFunc(formats(), func(f format) bool { return f.matches(document) })
	})
}
