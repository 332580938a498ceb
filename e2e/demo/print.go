package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	corev1 "k8s.io/api/core/v1"

	"github.com/volbridge/volbridge/e2e/internal/lab"
)

const indent = "     "

func printIndented(out io.Writer, text string) {
	for line := range strings.Lines(text) {
		fmt.Fprintln(out, strings.TrimRight(indent+line, " \n"))
	}
}

func printBinding(out io.Writer, b lab.Binding) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, bindingRow("tenant", b.Claim, b.Volume))
	fmt.Fprintln(table, bindingRow("host", b.HostClaim, b.HostVolume))
	return table.Flush()
}

func bindingRow(side string, claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume) string {
	cells := []string{
		indent + side,
		claim.Namespace + "/" + claim.Name,
		string(claim.Status.Phase),
		claim.Status.Capacity.Storage().String(),
		volume.Name,
	}
	if node := nodeOf(volume); node != "" {
		cells = append(cells, "on "+node)
	}
	return strings.Join(cells, "\t")
}

func printEvent(out io.Writer, event corev1.Event) error {
	about := event.InvolvedObject
	_, err := fmt.Fprintf(out, "%stenant  %s/%s  %s %s: %s\n", indent, about.Namespace, about.Name, event.Type, event.Reason, event.Message)
	return err
}

// nodeOf is empty for a volume that any node can reach.
func nodeOf(volume *corev1.PersistentVolume) string {
	if volume.Spec.NodeAffinity == nil {
		return ""
	}
	var nodes []string
	for _, term := range volume.Spec.NodeAffinity.Required.NodeSelectorTerms {
		for _, expression := range term.MatchExpressions {
			nodes = append(nodes, expression.Values...)
		}
	}
	return strings.Join(nodes, ",")
}
