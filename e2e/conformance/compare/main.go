// Command compare prints the specs that pass on one of a host and a tenant and not on the other, and fails if there are any.
//
//	compare HOST.json TENANT.json
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2/types"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: compare HOST.json TENANT.json")
	}
	host, hostErr := specsIn(os.Args[1])
	tenant, tenantErr := specsIn(os.Args[2])
	if err := errors.Join(hostErr, tenantErr); err != nil {
		log.Fatal(err)
	}

	onHost, onBoth, differing := 0, 0, 0
	for _, name := range slices.Sorted(maps.Keys(host)) {
		passesOnHost, passesInTenant := host[name].State == types.SpecStatePassed, tenant[name].State == types.SpecStatePassed
		switch {
		case passesOnHost && passesInTenant:
			onHost, onBoth = onHost+1, onBoth+1
		case passesOnHost:
			onHost, differing = onHost+1, differing+1
			fmt.Printf("ONLY ON THE HOST: %s\n    %s: %s\n", name, tenant[name].State, firstLine(tenant[name].Failure.Message))
		case passesInTenant:
			differing++
			fmt.Printf("ONLY IN THE TENANT: %s\n    %s: %s\n", name, host[name].State, firstLine(host[name].Failure.Message))
		case host[name].Failed():
			fmt.Printf("on neither: %s\n", name)
		}
	}
	fmt.Printf("Of the %d specs that pass on the host, %d pass in the tenant.\n", onHost, onBoth)
	if differing > 0 || onHost == 0 {
		os.Exit(1)
	}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func specsIn(file string) (map[string]types.SpecReport, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var reports []types.Report
	if err := json.Unmarshal(text, &reports); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	specs := map[string]types.SpecReport{}
	for _, report := range reports {
		for _, spec := range report.SpecReports.WithLeafNodeType(types.NodeTypeIt) {
			specs[spec.FullText()] = spec
		}
	}
	return specs, nil
}
