// Package settingsv1 is the volbridge/v1 format, for the packages that check or write it.
package settingsv1

import (
	"sync"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/config/internal/bind"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

var keys = sync.OnceValue(func() *shape.Key { return shape.Of(config.Default()) })

// Keys returns the root of the format.
func Keys() *shape.Key { return keys() }

// Decode merges layers over the default settings, and checks the result.
func Decode(layers ...*yamltree.Node) (config.Settings, []finding.Finding) {
	return bind.Decode(config.APIVersion, config.Default(), layers...)
}
