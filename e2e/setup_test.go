package e2e

import (
	"cmp"
	"strings"

	"github.com/volbridge/volbridge/e2e/internal/lab"
	"github.com/volbridge/volbridge/e2e/internal/manifest"
)

// setup is how a tenant and its syncer differ from the plain case: no binder in the tenant, as in vCluster,
// an administrator's rights on the host, and no settings file.
type setup uint8

const plain setup = 0

const (
	// withBinder runs Kubernetes' volume binder in the tenant.
	withBinder setup = 1 << iota
	// underRole limits the syncer to claims and events in the host namespace.
	underRole
	// sameNames is `naming: same`.
	sameNames
	// volumeSync lets the tenant make classes, and volumes under manifest.AllowedPath.
	volumeSync
	// oldTenant runs the oldest supported Kubernetes release in the tenant.
	oldTenant
	// betaAttributes has the tenant serve attributes classes as v1beta1 alone.
	betaAttributes
)

// core is where everything about dynamic claims must hold.
func core(more ...setup) []setup { return append([]setup{plain, withBinder, underRole}, more...) }

// seeingVolumes is the part of core in which the syncer may read host volumes.
func seeingVolumes() []setup { return []setup{plain, withBinder} }

// makingVolumes is where everything about the tenant's own volumes and classes must hold.
func makingVolumes() []setup { return []setup{volumeSync, volumeSync | withBinder} }

func (s setup) has(trait setup) bool { return s&trait != 0 }

func (s setup) String() string {
	var traits []string
	for bit, name := range []string{"binder", "role", "same-names", "volume-sync", "old-tenant", "beta-attributes"} {
		if s.has(1 << bit) {
			traits = append(traits, name)
		}
	}
	return cmp.Or(strings.Join(traits, ","), "plain")
}

func (s setup) tenantOptions() (options lab.TenantOptions, err error) {
	options.Binder, options.BetaAttributesClasses = s.has(withBinder), s.has(betaAttributes)
	if s.has(oldTenant) {
		options.BinDir, err = lab.OldBinDir()
	}
	return options, err
}

func (s setup) settings() string {
	var text string
	switch {
	case s.has(volumeSync):
		text = manifest.VolumeSyncSettings
	case s.has(underRole):
		text = settingsFile(`
sync:
  fromHost:
    storageClasses:
      mappings:
        byName: {standard: standard, retained: retained, local: local}`)
	}
	if s.has(sameNames) {
		text = cmp.Or(text, settingsFile("")) + "naming: same\n"
	}
	return text
}

func settingsFile(text string) string { return "apiVersion: volbridge/v1" + text + "\n" }
