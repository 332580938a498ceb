package translate

import (
	"errors"
	"flag"
	"log"
	"testing"

	"github.com/volbridge/volbridge/config"
)

func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "300"), flag.Set("rapid.nofailfile", "true")); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func tenant() Translator {
	return NewTranslator(Tenant{Name: "vc", HostNamespace: "home", Naming: config.NamingVCluster})
}
