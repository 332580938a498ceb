package vcluster

import (
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Where `volbridge inject` puts our settings.
const (
	// Sidecars is the list of the control plane's sidecars, and SidecarName the name of ours.
	Sidecars    = "controlPlane.statefulSet.sidecarContainers"
	SidecarName = "volbridge"
	// SettingsVariable holds our sidecar's settings.
	SettingsVariable = "VOLBRIDGE_SETTINGS"
)

// ChartMark is the pod annotation that says that our chart runs beside this vCluster. It holds the settings that
// were taken out of the values, which would otherwise be lost.
func ChartMark(release shape.Release) yamltree.Path {
	annotations := "controlPlane.statefulSet.pods.annotations"
	if release < NewLayout {
		annotations = "podAnnotations"
	}
	return yamltree.ParsePath(annotations).Key("volbridge.io/settings-for-chart")
}

// IndexOf returns the place in a list of the item with the given name, or -1.
func IndexOf(list *yamltree.Node, name string) int {
	return slices.IndexFunc(list.Elements(), func(item *yamltree.Node) bool { return item.Get("name").Scalar() == name })
}

// Escape keeps the kubelet from expanding $(NAME) in a variable's value.
func Escape(text string) string { return strings.ReplaceAll(text, "$", "$$") }

// Unescape returns what the kubelet makes of a value that names no other variable.
func Unescape(text string) string { return strings.ReplaceAll(text, "$$", "$") }

// Injected is what values say of volbridge.
type Injected struct {
	// Container is our sidecar, or nil.
	Container *yamltree.Node
	// HasChart says that the values have the ChartMark.
	HasChart bool
	// Settings is the string that holds the settings, at SettingsPath. It is nil if they are not inline.
	Settings     *yamltree.Node
	SettingsPath yamltree.Path
}

// Any reports whether volbridge serves the vCluster in either way.
func (i Injected) Any() bool { return i.Container != nil || i.HasChart }

// SettingsText returns the settings as the syncer is given them.
func (i Injected) SettingsText() string {
	if i.Container != nil {
		return Unescape(i.Settings.Text)
	}
	return i.Settings.Text
}

// FindInjected looks for volbridge in values.
func FindInjected(values *yamltree.Node, release shape.Release) Injected {
	var found Injected
	if mark, _ := values.Find(ChartMark(release)); mark.Value.Is(yamltree.String) {
		found = Injected{HasChart: true, Settings: mark.Value, SettingsPath: ChartMark(release)}
	}
	containers := values.Get(Sidecars)
	i := IndexOf(containers, SidecarName)
	if i < 0 {
		return found
	}
	found.Container, found.Settings = containers.Items[i], nil
	env := found.Container.Get("env")
	if j := IndexOf(env, SettingsVariable); j >= 0 {
		found.Settings = env.Items[j].Get("value")
		found.SettingsPath = yamltree.ParsePath(Sidecars).Item(i).Key("env").Item(j).Key("value")
	}
	return found
}
