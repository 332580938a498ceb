package migrate

import (
	"slices"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/settingsv1"
	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/wrapper"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// toSettings converts to volbridge/v1.
func (d *draft) toSettings(values wrapper.Values) {
	d.dropDuplicates()
	if values.Kind != wrapper.Settings {
		for i, layer := range d.layers {
			d.layers[i] = d.keepStorage(layer)
		}
	}
	apiVersion := yamltree.ParsePath("apiVersion")
	for i, layer := range d.layers {
		entry, ok := layer.Find(apiVersion)
		switch {
		case ok && entry.Value.Text != config.APIVersion:
			d.note(entry.Pos, "apiVersion was %s", finding.Quote(entry.Value.Text))
			d.layers[i] = layer.With(apiVersion, yamltree.NewString(config.APIVersion))
		case !ok && (i == 0 || values.Kind != wrapper.Settings):
			d.layers[i] = layer.WithFirst(yamltree.Entry{Key: "apiVersion", Value: yamltree.NewString(config.APIVersion)})
		}
	}
	for {
		d.fixQuotes(settingsv1.Keys(), shape.Unversioned)
		if !d.commentOut(d.settingsErrors()) {
			return
		}
	}
}

// keepStorage returns the settings in one layer of vCluster values, and keeps the rest as comments.
func (d *draft) keepStorage(layer *yamltree.Node) *yamltree.Node {
	storage := vcluster.ReadStorage(layer, settingsv1.Keys())
	var read []yamltree.Path
	for _, reading := range storage.Readings {
		read = append(read, reading.From)
	}
	// Our own keys in a file that lacks only its apiVersion stay where they are.
	settings := storage.Settings
	for _, setting := range settingsv1.Keys().Settings() {
		if entry, ok := layer.Find(setting.Path); ok && vcluster.Keys().At(setting.Path) == nil {
			settings, read = settings.WithEntry(setting.Path, entry), append(read, setting.Path)
		}
	}
	d.keepRest(layer.Without(read...), nil)
	return layer.WithEntries(settings.Entries)
}

// keepRest names each key by the first step at which it leaves our format.
func (d *draft) keepRest(rest *yamltree.Node, path yamltree.Path) {
	for _, e := range rest.Fields() {
		at := path.Key(e.Key)
		if settingsv1.Keys().At(at) != nil && len(e.Value.Fields()) > 0 {
			d.keepRest(e.Value, at)
		} else if settingsv1.Keys().At(at) == nil || !e.Value.IsEmpty() {
			d.keepAsComment(yamltree.Located{Path: at, Entry: e}, "volbridge has no such setting")
		}
	}
}

// settingsErrors returns what lint would refuse.
func (d *draft) settingsErrors() []removal {
	var removals []removal
	for _, layer := range d.layers {
		for _, m := range settingsv1.Keys().Check(layer, shape.Unversioned) {
			removals = append(removals, removal{m.Path, settingsv1.Keys().Explain(m, config.APIVersion).Message})
		}
	}
	if len(removals) > 0 {
		return removals
	}
	_, findings := settingsv1.Decode(d.layers...)
	for _, setting := range settingsv1.Keys().Settings() {
		if i := slices.IndexFunc(findings, func(f finding.Finding) bool {
			return f.Severity == finding.Error && f.IsAtOrBelow(setting.Path)
		}); i >= 0 {
			removals = append(removals, removal{setting.Path, findings[i].Message})
		}
	}
	return removals
}

// fromSettings makes settings into vCluster values of the new layout, whose spelling they share.
func (d *draft) fromSettings() {
	d.dropDuplicates()
	d.remove(yamltree.ParsePath("apiVersion"))
	var ours []removal
	for _, setting := range settingsv1.Keys().Settings() {
		if vcluster.Keys().At(setting.Path) == nil {
			ours = append(ours, removal{setting.Path, "vCluster has no such setting"})
		}
	}
	d.commentOut(ours)
	const classes = "sync.fromHost.storageClasses.enabled"
	if mode := d.merged().Get(classes); mode == nil || mode.Text == string(config.ModeAuto) {
		d.note(yamltree.Pos{}, "vCluster offers the host's classes only if told to, or with its virtual scheduler; volbridge does by default")
	}
}
