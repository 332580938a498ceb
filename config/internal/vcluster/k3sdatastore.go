package vcluster

import (
	"cmp"
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// ExternalDatabasePath is the section that names an external database from 0.20 on.
const ExternalDatabasePath = BackingStore + ".database.external"

// K3sOption is one of the things that k3s is told about an external datastore.
type K3sOption struct {
	// Key is its name in ExternalDatabasePath, and Variable its name in k3s's environment.
	Key, Variable string
	flag          string
}

// K3sOptions lists them, the endpoint first.
func K3sOptions() []K3sOption {
	return []K3sOption{
		{"dataSource", "K3S_DATASTORE_ENDPOINT", "--datastore-endpoint"},
		{"caFile", "K3S_DATASTORE_CAFILE", "--datastore-cafile"},
		{"certFile", "K3S_DATASTORE_CERTFILE", "--datastore-certfile"},
		{"keyFile", "K3S_DATASTORE_KEYFILE", "--datastore-keyfile"},
	}
}

// K3sSetting is a list item that gives a K3sOption.
type K3sSetting struct {
	K3sOption
	Item yamltree.Path
	// Entry has the value, which is nil if it comes from a Secret or a ConfigMap.
	Entry yamltree.Entry
}

// K3sSettings returns the variables and flags in values of either layout, the weakest first.
func K3sSettings(values *yamltree.Node) []K3sSetting {
	var settings []K3sSetting
	for _, list := range []string{"vcluster.env", "syncer.env", "controlPlane.statefulSet.env", "controlPlane.distro.k3s.env", "vcluster.extraArgs", "controlPlane.distro.k3s.extraArgs"} {
		for i, item := range values.Get(list).Elements() {
			path := yamltree.ParsePath(list).Item(i)
			flag, text, isFlag := strings.Cut(item.Scalar(), "=")
			hasValue := !item.Get("value").IsEmpty() || !item.Get("valueFrom").IsEmpty()
			for _, option := range K3sOptions() {
				if isFlag && flag == option.flag {
					settings = append(settings, K3sSetting{option, path, yamltree.Entry{Pos: item.Pos, Value: yamltree.NewString(text)}})
				} else if item.Get("name").Scalar() == option.Variable && hasValue {
					settings = append(settings, K3sSetting{option, path, yamltree.Entry{Pos: item.Pos, Value: item.Get("value")}})
				}
			}
		}
	}
	return settings
}

// k3sEndpoint returns the datastore that k3s is given past the chart.
func (v View) k3sEndpoint() (string, bool) {
	for _, setting := range slices.Backward(K3sSettings(v.Values)) {
		if setting.K3sOption == K3sOptions()[0] && v.ReadsPath(setting.Item) {
			return cmp.Or(setting.Entry.Value.Scalar(), "$"+setting.Variable), true
		}
	}
	return "", false
}
