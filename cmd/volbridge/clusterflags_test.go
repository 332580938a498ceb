package main

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/spf13/cobra"
)

func TestClusterFlagsTakeVariables(t *testing.T) {
	t.Setenv("VOLBRIDGE_NAME", "from-variable")
	t.Setenv("VOLBRIDGE_HOST_NAMESPACE", "team-a")
	t.Setenv("VOLBRIDGE_HEALTH_ADDR", ":8081")
	t.Setenv("VOLBRIDGE_YES", "true")
	cmd := &cobra.Command{}
	flags := addClusterFlags(cmd)
	healthAddr := cmd.Flags().String("health-addr", "", "")
	yes := cmd.Flags().Bool("yes", false, "")
	if err := cmd.ParseFlags([]string{"--name", "from-flag"}); err != nil {
		t.Fatal(err)
	}

	options, err := flags.load(cmd)
	if err != nil {
		t.Fatal(err)
	}
	if options.Name != "from-flag" || options.HostNamespace != "team-a" || *healthAddr != ":8081" {
		t.Errorf("got name %q, namespace %q and address %q", options.Name, options.HostNamespace, *healthAddr)
	}
	if *yes || !slices.Equal(options.Notes, []string{"VOLBRIDGE_YES is ignored: give --yes on the command line"}) {
		t.Errorf("got --yes=%v and the notes %q", *yes, options.Notes)
	}
}

func TestBadVariableIsWrongUsage(t *testing.T) {
	t.Setenv("VOLBRIDGE_TIMEOUT", "soon")
	cmd := &cobra.Command{}
	flags := addClusterFlags(cmd)
	cmd.Flags().Duration("timeout", time.Second, "")
	if _, err := flags.load(cmd); !errors.As(err, new(usageError)) {
		t.Errorf("got %v, want a usage error", err)
	}
}
