package translate

import (
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"pgregory.net/rapid"

	"github.com/volbridge/volbridge/config"
)

func onClass(provisioner string, parameters map[string]string) OrderRules {
	return OrderRules{Class: &storagev1.StorageClass{Provisioner: provisioner, Parameters: parameters}}
}

func withSecret(namespace, name string) OrderRules {
	return onClass("d", map[string]string{"csi.storage.k8s.io/node-stage-secret-namespace": namespace, "csi.storage.k8s.io/node-stage-secret-name": name})
}

func TestWhichMetadataOfAClaimCrosses(t *testing.T) {
	const refused, ours, token = "", "${pvc.namespace}", "${pvc.annotations['key']}"
	directories := onClass("d", map[string]string{"pathPattern": "${.PVC.namespace}/${.PVC.annotations.nfs.io/storage-path}"})
	unreadable := OrderRules{ClassUnreadable: true}
	for name, test := range map[string]struct {
		key, value string
		isLabel    bool
		rules      OrderRules
		onHost     string
	}{
		"one that describes":         {key: "example.com/owner", value: "shop", onHost: "shop"},
		"Velero's":                   {key: "velero.io/csi-volumesnapshot-class", value: "a", onHost: "a"},
		"local-path's kind of PV":    {key: "volumeType", value: "local", onHost: "local"},
		"Trident's clone":            {key: "trident.netapp.io/cloneFromPVC", value: "data-dev-0"},
		"Trident's import":           {key: "trident.netapp.io/importOriginalName", value: "any"},
		"in another letter case":     {key: "Trident.NetApp.io/luksEncryption", value: "true"},
		"Portworx's Secret":          {key: "px/secret-name", value: "any"},
		"Portworx's, as a label":     {key: "px/secret-name", value: "any", isLabel: true},
		"Portworx's plain word":      {key: "parent", value: "any", rules: onClass(portworxDriver, nil)},
		"that word on another class": {key: "parent", value: "any", rules: onClass("d", nil), onHost: "any"},
		"EBS's type":                 {key: "ebs.csi.aws.com/volumeType", value: "io2"},
		"an unknown CSI driver's":    {key: "csi.example.com/importVolume", value: "any"},
		"vSphere's":                  {key: "csi.vsphere.volume-requested-topology", value: "any"},
		"a topology label":           {key: "topology.ebs.csi.aws.com/zone", value: "a", isLabel: true, onHost: "a"},
		"Longhorn's job":             {key: "recurring-job.longhorn.io/backup", value: "enabled", isLabel: true},
		"an allowed one":             {key: "px/secure", value: "true", rules: OrderRules{Allowed: []string{"px/secure"}}, onHost: "true"},
		"a directory":                {key: "nfs.io/storage-path", value: "a/b", rules: directories, onHost: "a/b"},
		"the directory above":        {key: "nfs.io/storage-path", value: "a/../../b", rules: directories},
		"a path that no class reads": {key: "example.com/source", value: "../b", rules: directories, onHost: "../b"},
		"a Secret":                   {key: "key", value: "luks", rules: withSecret(ours, token), onHost: "luks-x-shop-x-vc"},
		"a Secret, after a prefix":   {key: "key", value: "a", rules: withSecret("home", "luks-"+token), onHost: "a-x-shop-x-vc"},
		"a Secret, before a suffix":  {key: "key", value: "a", rules: withSecret(ours, token+"-luks")},
		"a Secret elsewhere":         {key: "key", value: "luks", rules: withSecret("kube-system", token)},
		"a Secret from two":          {key: "key", value: "a", rules: withSecret(ours, "${pvc.annotations['other']}"+token)},
		"a flatmate's Secret":        {key: "key", value: "luks-x-ops", rules: withSecret(ours, token)},
		"no class to go by: Secret":  {key: "example.com/secretName", value: "any", rules: unreadable},
		"no class to go by: a path":  {key: "any", value: "../b", rules: unreadable},
		"no class to go by: others":  {key: "external-secrets.io/owner", value: "a", rules: unreadable, onHost: "a"},
	} {
		asked := map[string]string{test.key: test.value}
		data, pick := claim(nil, asked), (*corev1.PersistentVolumeClaim).GetAnnotations
		if test.isLabel {
			data, pick = claim(asked, nil), (*corev1.PersistentVolumeClaim).GetLabels
		}
		want := ""
		if test.onHost == refused {
			want = "policy.allowedAnnotations"
		}
		checkRefusal(t, name, tenant().CheckOrders(data, test.rules), want)
		host := tenant().HostClaim(data, Placement{Orders: test.rules})
		if got := pick(host)[test.key]; got != test.onHost {
			t.Errorf("%s: the host has %q, want %q", name, got, test.onHost)
		}
		if diff := cmp.Diff(asked, pick(tenant().RecordOf(host).TenantClaim(host))); diff != "" {
			t.Errorf("%s: recovered (-want +got):\n%s", name, diff)
		}
	}
}

func TestSecretChoiceCrossesAsItIsUnderTheSameNames(t *testing.T) {
	same := NewTranslator(Tenant{Name: "vc", HostNamespace: "home", Naming: config.NamingSame})
	host := same.HostClaim(claim(nil, map[string]string{"key": "luks"}), Placement{Orders: withSecret("${pvc.namespace}", "${pvc.annotations['key']}")})
	if got := host.Annotations["key"]; got != "luks" {
		t.Errorf("the host has %q", got)
	}
}

func TestAnOrderThatTheHostAlreadyHas(t *testing.T) {
	const key = "ebs.csi.aws.com/iops"
	for name, test := range map[string]struct {
		volume, asked, onHost, refusal string
	}{
		"is left alone":             {volume: "disk", asked: "3000", onHost: "3000"},
		"cannot be changed":         {volume: "disk", asked: "64000", onHost: "3000", refusal: key},
		"can be removed":            {volume: "disk"},
		"goes before there is disk": {asked: "3000", refusal: key},
	} {
		host := tenant().HostClaim(claim(nil, map[string]string{key: "3000"}), Placement{Volume: test.volume, Orders: OrderRules{Allowed: []string{key}}})
		record, edited := *tenant().RecordOf(host), claim(nil, nil)
		if test.asked != "" {
			edited = claim(nil, map[string]string{key: test.asked})
		}
		for range 2 {
			checkRefusal(t, name, tenant().FollowClaim(host, &record, edited, OrderRules{}), test.refusal)
			if got := host.Annotations[key]; got != test.onHost {
				t.Errorf("%s: the host has %q, want %q", name, got, test.onHost)
			}
		}
	}
}

func TestNoRunOfEditsNamesAnothersSecret(t *testing.T) {
	rules := withSecret("${pvc.namespace}", "${pvc.annotations['example.com/secret']}")
	edits := rapid.MapOf(rapid.SampledFrom([]string{"example.com/secret", "px/secret-name", "note"}), rapid.SampledFrom([]string{"a", "dev-certs", "a-x-b", ""}))
	rapid.Check(t, func(t *rapid.T) {
		host := tenant().HostClaim(claim(nil, edits.Draw(t, "first")), Placement{Orders: rules})
		record := *tenant().RecordOf(host)
		for range 5 {
			if rapid.Bool().Draw(t, "bound") {
				host.Spec.VolumeName = "disk"
			}
			edited, now := claim(nil, edits.Draw(t, "edit")), rapid.SampledFrom([]OrderRules{rules, {ClassUnreadable: true}}).Draw(t, "rules")
			_ = tenant().FollowClaim(host, &record, edited, now)
			secret, isNamed := host.Annotations["example.com/secret"]
			if _, isOrdered := host.Annotations["px/secret-name"]; isOrdered || isNamed && !strings.HasSuffix(secret, "-x-shop-x-vc") {
				t.Fatalf("the host has %v", host.Annotations)
			}
			before, recorded := maps.Clone(host.Annotations), encode(record)
			_ = tenant().FollowClaim(host, &record, edited, now)
			if !maps.Equal(before, host.Annotations) || recorded != encode(record) {
				t.Fatalf("a second pass changes %v to %v", before, host.Annotations)
			}
		}
	})
}

func TestASecretsNameCannotSpellAFlatmates(t *testing.T) {
	flatmate := Tenant{Name: "b-x-vc", HostNamespace: "home"}
	part := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"x", "b", "key"}), 1, 3), func(all []string) string { return strings.Join(all, "-") })
	rapid.Check(t, func(t *rapid.T) {
		ours, err := tenant().hostSecret(part.Draw(t, "namespace"), part.Draw(t, "name"))
		if theirs, isTheirs := strings.CutSuffix(ours.Name, "-x-"+flatmate.Name); err == nil && isTheirs && strings.Contains(theirs, "-x-") {
			t.Fatalf("%s is a Secret of %s", ours, flatmate.Name)
		}
	})
	volume := volumeOf(source{CSI: &corev1.CSIPersistentVolumeSource{NodeStageSecretRef: &corev1.SecretReference{Namespace: "ops-x-b", Name: "key"}}})
	_, err := tenant().HostVolume(volume, "")
	checkRefusal(t, "a volume's reference", err, `"-x-"`)
}
