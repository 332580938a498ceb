package convert

import (
	"errors"
	"flag"
	"log"
	"testing"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/translate"
)

func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "300"), flag.Set("rapid.nofailfile", "true")); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func tenant() Tenant {
	return NewTenant(translate.Tenant{Name: "vc", HostNamespace: "home", Naming: config.NamingVCluster})
}
