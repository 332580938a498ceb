package wrapper

import (
	"regexp"
	"strings"

	"github.com/volbridge/volbridge/config/words"
)

// chartMention matches a key "chart" whose value, or whose "name" below it, is one of vCluster's charts.
var chartMention = regexp.MustCompile(`(?m)^[^#\n]*?\b(chart)["']?[ \t]*[:=][ \t]*(?:\r?\n(?:[ \t]+\w+:.*\n){0,3}?[ \t]+name:[ \t]*|\{[^}\n]*\bname:[ \t]*)?` +
	`["']?(?:[^\s"']*/)?vcluster(?:-k8s|-k0s|-eks)?(?:["'\s,}]|$)`)

// NamesChart returns the line on which a file of any language names vCluster's chart, or 0.
func NamesChart(data []byte) int {
	text := words.Decoded(data)
	if !strings.Contains(text, "vcluster") || !strings.Contains(text, "chart") {
		return 0
	}
	match := chartMention.FindStringSubmatchIndex(text)
	if match == nil {
		return 0
	}
	return strings.Count(text[:match[2]], "\n") + 1
}
