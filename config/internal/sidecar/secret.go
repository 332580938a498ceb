package sidecar

import (
	"fmt"
	"strings"

	"github.com/volbridge/volbridge/config/internal/finding"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// secretPath is where the sidecar's volume names its Secret. It is nil if there is no such volume.
func secretPath(values *yamltree.Node) yamltree.Path {
	if i := vcluster.IndexOf(values.Get(Volumes), VolumeName); i >= 0 {
		return yamltree.ParsePath(Volumes).Item(i).Key("secret").Key("secretName")
	}
	return nil
}

// WrongSecret says why the sidecar would wait for a Secret that vCluster never makes, or returns "".
func WrongSecret(values *yamltree.Node, chart vcluster.Chart) string {
	entry, _ := values.Find(secretPath(values))
	switch name, isVClusters := strings.CutPrefix(entry.Value.Scalar(), "vc-"); {
	case !isVClusters:
	case chart.IsInOuterChart && name == "{{ .Release.Name }}":
		return "this file is a template of another chart, so " + name + " becomes the name of that chart's release"
	case chart.ReleaseName != "" && name != chart.ReleaseName && !vcluster.IsUnfilled(name):
		return fmt.Sprintf("the release is named %s, so its kubeconfig is in Secret vc-%[1]s", chart.ReleaseName)
	}
	return ""
}

func checkSecret(values *yamltree.Node, chart vcluster.Chart) []finding.Finding {
	why := WrongSecret(values, chart)
	if why == "" {
		return nil
	}
	return []finding.Finding{finding.AsWarning(finding.At(values, secretPath(values), finding.SidecarSecret,
		"the sidecar would wait for a Secret that never comes: "+why, "run volbridge inject on this file again, or write vc- and the vCluster's name"))}
}
