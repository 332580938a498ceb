package inject

import (
	"fmt"
	"slices"

	"github.com/volbridge/volbridge/config"
	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/settingsv1"
	"github.com/volbridge/volbridge/config/internal/sidecar"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/wrapper"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// settings returns the syncer's settings, and the text of their file. They come from the given files, or else
// from an earlier injection, or else from what the values told vCluster's own syncers.
func (d *draft) settings(present vcluster.Injected) (string, config.Settings, error) {
	var layers []*yamltree.Node
	var findings []finding.Finding
	switch {
	case len(d.SettingsFiles) > 0:
		for _, name := range d.SettingsFiles {
			more, faults, err := d.readSettings(name)
			if err != nil {
				return "", config.Settings{}, err
			}
			layers, findings = append(layers, more...), append(findings, faults...)
		}
	case present.Settings != nil:
		settings, findings := sidecar.DecodeInjected(present)
		return present.SettingsText(), settings, finding.AsError(findings...)
	case present.Container != nil:
		return "", config.Settings{}, fmt.Errorf("%s has a container named %s with no value for %s: give its settings with --config", d.name, vcluster.SidecarName, vcluster.SettingsVariable)
	default:
		var layer *yamltree.Node
		layer, findings = d.storageOf(d.merged())
		// Whoever turned vCluster's claim sync off was making room for us.
		claims := yamltree.ParsePath("sync.toHost.persistentVolumeClaims.enabled")
		layers = append(layers, layer.Without(claims))
	}
	layers = slices.Insert(layers, 0, yamltree.NewMap(yamltree.Entry{Key: "apiVersion", Value: yamltree.NewString(config.APIVersion)}))
	settings, faults := sidecar.Decode(layers...)
	return yamltree.Format(yamltree.Merge(layers...).Detached()), settings, finding.AsError(append(findings, faults...)...)
}

func (d *draft) readSettings(name string) (layers []*yamltree.Node, findings []finding.Finding, err error) {
	data, err := yamltree.ReadSettingsFile(name, config.APIVersion)
	if err != nil {
		return nil, nil, err
	}
	workspace, err := wrapper.Open(d.Root, wrapper.Text{Name: name, Data: data})
	if err != nil {
		return nil, nil, err
	}
	found := workspace.Find(workspace.Files[0])
	if len(found) != 1 {
		return nil, nil, fmt.Errorf("%s must hold the settings or values of one installation, and holds %d", name, len(found))
	}
	values := yamltree.Merge(found[0].Layers...)
	if found[0].Kind == wrapper.Settings || !values.Is(yamltree.Map) || vcluster.IsOverlay(values, settingsv1.Keys()) {
		return found[0].Layers, nil, nil
	}
	layer, findings := d.storageOf(values)
	return []*yamltree.Node{layer}, findings, nil
}

// storageOf returns the storage settings in vCluster values, and notes those that volbridge does not have.
func (d *draft) storageOf(values *yamltree.Node) (*yamltree.Node, []finding.Finding) {
	storage := vcluster.ReadStorage(values, settingsv1.Keys())
	for _, f := range storage.Findings {
		if f.Rule == finding.NoEffect {
			d.note("%s", f.Message)
		}
	}
	return storage.Settings, storage.Findings
}

// turnOffRivals leaves vCluster's event sync on, which also serves pods.
func (d *draft) turnOffRivals(present vcluster.Injected) error {
	isCarried := !present.Any() && len(d.SettingsFiles) == 0
	for _, rival := range sidecar.RivalSyncers(d.chart.Release) {
		path := yamltree.ParsePath(rival)
		if vcluster.IsVariable(d.at(path)) {
			return finding.AsError(finding.At(d.merged(), path, finding.SidecarConflict,
				rival+" is a variable, and must be false beside volbridge", "set it to false, and decide it in volbridge's settings instead"))
		}
		isOn := d.at(path).IsTrue()
		if isOn && !isCarried {
			d.note("%s is turned off and not carried over: volbridge's own settings decide", rival)
		}
		// Helm merges over values that we cannot see.
		if isOn || rival == sidecar.ClaimSyncer(d.chart.Release) || d.chart.HasOtherValues && d.chart.Reads(rival) {
			d.set(path, yamltree.NewBool(false))
		}
	}
	if isCarried {
		// In another file the selector can stay: with class sync off, it does nothing.
		for _, i := range d.homes {
			d.layers[i] = d.layers[i].Without(yamltree.ParsePath("sync.fromHost.storageClasses.selector"))
		}
	}
	return nil
}
