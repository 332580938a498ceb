// Package charts holds the Helm chart.
package charts

import _ "embed"

//go:embed volbridge/rights.yaml
var rights string

// Rights returns the table from which both the chart and `volbridge inject` take the syncer's rights on the host.
func Rights() string { return rights }
