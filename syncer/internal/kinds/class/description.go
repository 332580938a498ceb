package class

import (
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/view"
	"github.com/volbridge/volbridge/translate"
)

// Description describes StorageClasses.
func Description() *kind.Description {
	return &kind.Description{
		Object: &storagev1.StorageClass{}, List: &storagev1.StorageClassList{},
		Group: storagev1.GroupName, Resource: "storageclasses", Word: "class", Short: "sc", Rank: 4,
		Writes: func(s config.Settings) (bool, bool) {
			return s.Sync.ToHost.StorageClasses.Enabled, s.Sync.ToHost.StorageClasses.Enabled
		},
		Shortfalls: shortfalls, Terms: terms, HostPairs: hostPairs, ConfiguredPairs: configuredPairs,
		Gather: func(v view.View, key types.NamespacedName) kind.Gathered { return Gather(v, key.Name) },
	}
}

func shortfalls(env *view.Env) (found []kind.Shortfall) {
	if env.Settings.Sync.ToHost.StorageClasses.Enabled && !env.SyncsClasses() {
		found = append(found, kind.Shortfall{Effect: "the virtual cluster cannot create StorageClasses", Setting: "sync.toHost.storageClasses", Verbs: kind.ManageVerbs, Outright: true})
	}
	if mode := env.Settings.Sync.FromHost.StorageClasses.Enabled; mode != config.ModeOff && !env.Access[view.Class].Read {
		found = append(found, kind.Shortfall{
			Effect:  "the virtual cluster is shown only stand-ins for the StorageClasses in mappings, and the selector picks none",
			Setting: "sync.fromHost.storageClasses", Verbs: kind.ReadVerbs, Outright: mode == config.ModeOn || env.Catalogue(view.Class).HasSelector(),
		})
	}
	return found
}

const defaultTerm = "default"

func provisionerTerm(name string) string { return "provisioner " + name }

func terms(_ *view.Env, side view.Side, obj client.Object) (terms []string) {
	class := obj.(*storagev1.StorageClass)
	if translate.IsDefaultClass(class) {
		terms = append(terms, defaultTerm)
	}
	if side == view.Host && !translate.IsPrivate(class) {
		terms = append(terms, provisionerTerm(class.Provisioner))
	}
	return terms
}

func find(v view.View, side view.Side, term string) []*storagev1.StorageClass {
	return view.Find[*storagev1.StorageClass](v, side, view.Class, term)
}

func hostPairs(v view.View, host client.Object) []view.Pair {
	if translate.IsPrivate(host) {
		return kind.RecordedPair(v, host)
	}
	return kind.OfferedPair(v, host)
}

func configuredPairs(env *view.Env) []view.Pair {
	pairs := kind.MappedPairs(env, view.Class)
	if name := env.Settings.Sync.FromHost.StorageClasses.Default; name != "" {
		pairs = append(pairs, view.Named(view.Class, name))
	}
	return pairs
}
