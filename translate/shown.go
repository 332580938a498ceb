package translate

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The tenant is shown what is known to be harmless, since no list of the places for a credential is complete.

// hiddenParameter stands for the parameters that a tenant is not shown. Its value tells the host's classes apart,
// so that a copy of the manifest says which one it repeats.
const hiddenParameter = markPrefix + "other-parameters"

// describesDisk reports whether a parameter is one by which a claim's author would choose a class.
func describesDisk(key string) bool {
	switch strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(key[strings.LastIndex(key, "/")+1:])) {
	case "type", "fstype", "skuname", "storageaccounttype", "tier", "protocol", "media", "backendtype", "provisioningtype", "cachingmode",
		"iops", "iopspergb", "throughput", "provisionediopsoncreate", "provisionedthroughputoncreate", "diskiopsreadwrite", "diskmbpsreadwrite",
		"encrypted", "compression", "replicationtype", "replicas", "numberofreplicas", "repl", "placementcount", "datalocality":
		return true
	}
	return false
}

// isPlainText reports whether a value has no room for a path, an address, a list of options or a manifest.
func isPlainText(value string) bool { return !strings.ContainsAny(value, "=:/\\@{\n") }

// ShownParameters returns the parameters that the tenant sees of a host class of any kind.
func ShownParameters(hostName string, parameters map[string]string) map[string]string {
	visible := maps.Clone(parameters)
	maps.DeleteFunc(visible, func(key, value string) bool { return !describesDisk(key) || !isPlainText(value) })
	if len(visible) < len(parameters) {
		visible[hiddenParameter] = digest(hostName)[:10]
	}
	return visible
}

// RepeatsParameters reports whether a class that the tenant made has those of a host class: as they are shown,
// or as the host's own manifest has them, with or without its credentials.
func RepeatsParameters(own map[string]string, hostName string, host map[string]string) bool {
	return slices.ContainsFunc([]map[string]string{ShownParameters(hostName, host), host, withoutCredentials(host)},
		func(spelling map[string]string) bool { return maps.Equal(own, spelling) })
}

// HasHiddenParameters reports whether parameters were copied from a class that shows only some of the host's.
func HasHiddenParameters(parameters map[string]string) bool {
	_, found := parameters[hiddenParameter]
	return found
}

// migratedPlugins is on a CSINode, for schedulers.
const migratedPlugins = "storage.alpha.kubernetes.io/migrated-plugins"

// shown returns the metadata of a host object that the tenant may see.
func shown(host metav1.Object) Metadata {
	crossing, _ := split(host)
	m := Metadata{Labels: withoutCredentials(crossing.Labels)}
	for key, value := range withoutCredentials(crossing.Annotations) {
		if isPlainText(value) || key == migratedPlugins || strings.HasSuffix(key, "description") {
			m.Annotations = with(m.Annotations, key, Redact(value, nil, nil))
		}
	}
	if standIn, marked := host.GetLabels()[StandInLabel]; marked {
		m.Labels = with(m.Labels, StandInLabel, standIn)
	}
	return m
}

func withoutCredentials(all map[string]string) map[string]string {
	safe := maps.Clone(all)
	maps.DeleteFunc(safe, func(key, _ string) bool { return namesSecret(key) || holdsCredential(key) })
	return safe
}

// holdsCredential reports whether a key's value may be a credential itself, and not just the name of a Secret.
func holdsCredential(key string) bool {
	key = strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(key))
	return key == "pass" || strings.HasSuffix(key, "secret") ||
		slices.ContainsFunc([]string{"password", "passwd", "passphrase", "token", "credential", "userkey", "accesskey", "accountkey", "apikey", "secretkey"},
			func(word string) bool { return strings.Contains(key, word) })
}
