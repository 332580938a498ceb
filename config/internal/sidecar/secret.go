package sidecar

import (
	"fmt"
	"strings"

	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// SecretPath is where the sidecar's volume names its Secret. It is nil if there is no such volume.
func SecretPath(values *yamltree.Node) yamltree.Path {
	if i := vcluster.IndexOf(values.Get(Volumes), VolumeName); i >= 0 {
		return yamltree.ParsePath(Volumes).Item(i).Key("secret").Key("secretName")
	}
	return nil
}

// WrongSecret says why the sidecar would wait for a Secret that vCluster never makes, or returns "".
func WrongSecret(values *yamltree.Node, chart vcluster.Chart) string {
	entry, _ := values.Find(SecretPath(values))
	switch name, isVClusters := strings.CutPrefix(entry.Value.Scalar(), "vc-"); {
	case !isVClusters:
	case chart.IsInOuterChart && name == "{{ .Release.Name }}":
		return "this file is a template of another chart, so " + name + " becomes the name of that chart's release"
	case chart.ReleaseName != "" && name != chart.ReleaseName && !vcluster.IsUnfilled(name):
		return fmt.Sprintf("the release is named %s, so its kubeconfig is in Secret vc-%[1]s", chart.ReleaseName)
	}
	return ""
}
