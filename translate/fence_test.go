package translate

import (
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/volbridge/volbridge/config"
)

type source = corev1.PersistentVolumeSource

func volumeOf(s source, nodes ...string) *corev1.PersistentVolume {
	volume := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "v"}, Spec: corev1.PersistentVolumeSpec{PersistentVolumeSource: s}}
	if len(nodes) > 0 {
		volume.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
			MatchExpressions: []corev1.NodeSelectorRequirement{{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: nodes}},
		}}}}
	}
	return volume
}

func hostPath(path string) source { return source{HostPath: &corev1.HostPathVolumeSource{Path: path}} }
func local(path string) source    { return source{Local: &corev1.LocalVolumeSource{Path: path}} }
func nfs(server, path string) source {
	return source{NFS: &corev1.NFSVolumeSource{Server: server, Path: path}}
}

func csi(driver, handle string, attributes map[string]string) source {
	return source{CSI: &corev1.CSIPersistentVolumeSource{Driver: driver, VolumeHandle: handle, VolumeAttributes: attributes}}
}

// checkRefusal wants an error that says want, or none for "".
func checkRefusal(t *testing.T, name string, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, want %q", name, err, want)
	}
}

func TestVolumePolicy(t *testing.T) {
	const paths, drivers = "policy.allowedHostPaths", "policy.allowedDrivers"
	policy := config.Policy{AllowedHostPaths: []string{"/opt/data/"}, AllowedDrivers: []string{"nfs", "a.example.com", "hostPath"}}
	recycled := volumeOf(hostPath("/opt/data"))
	recycled.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimRecycle
	for name, test := range map[string]struct {
		volume *corev1.PersistentVolume
		want   string
	}{
		"the directory itself":    {volumeOf(hostPath("/opt/data")), ""},
		"below it, untidily":      {volumeOf(local("/opt//data/./a/")), ""},
		"half a segment":          {volumeOf(hostPath("/opt/database")), paths},
		"above it":                {volumeOf(hostPath("/")), paths},
		"out of it again":         {volumeOf(local("/opt/data/../../etc")), paths},
		"relative":                {volumeOf(hostPath("opt/data")), paths},
		"an allowed in-tree kind": {volumeOf(nfs("files", "/a")), ""},
		"another in-tree kind":    {volumeOf(source{FlexVolume: &corev1.FlexPersistentVolumeSource{Driver: "nfs"}}), drivers},
		"an allowed driver":       {volumeOf(csi("a.example.com", "1", nil)), ""},
		"another driver":          {volumeOf(csi("b.example.com", "1", nil)), drivers},
		"Recycle":                 {recycled, "Recycle"},
	} {
		checkRefusal(t, name, CheckVolume(policy, test.volume), test.want)
	}
}

func TestClassPolicy(t *testing.T) {
	const setting = "policy.allowedProvisioners"
	parameters := map[string]string{"type": "fast"}
	for name, test := range map[string]struct {
		class   storagev1.StorageClass
		offered bool
		want    string
	}{
		"no provisioner":             {storagev1.StorageClass{Provisioner: "kubernetes.io/no-provisioner"}, false, ""},
		"allowed":                    {storagev1.StorageClass{Provisioner: "a", Parameters: parameters}, false, ""},
		"repeats an offered one":     {storagev1.StorageClass{Provisioner: "b", Parameters: parameters}, true, ""},
		"repeats none":               {storagev1.StorageClass{Provisioner: "b", Parameters: parameters}, false, setting},
		"allowed, half copied":       {storagev1.StorageClass{Provisioner: "a", Parameters: map[string]string{hiddenParameter: "1"}}, false, hiddenParameter},
		"allowed, mounted elsewhere": {storagev1.StorageClass{Provisioner: "a", MountOptions: []string{"credentials=/etc/key"}}, false, "mount option"},
		"neither":                    {storagev1.StorageClass{Provisioner: "b"}, false, setting},
	} {
		checkRefusal(t, name, CheckClass(config.Policy{AllowedProvisioners: []string{"a"}}, &test.class, test.offered), test.want)
	}
}

func TestVolumesThatShareData(t *testing.T) {
	for name, test := range map[string]struct {
		a, b   *corev1.PersistentVolume
		shared bool
	}{
		"one handle":              {volumeOf(csi("d", "1", nil)), volumeOf(csi("d", "1", map[string]string{"fsType": "xfs"})), true},
		"two handles":             {volumeOf(csi("d", "1", nil)), volumeOf(csi("d", "2", nil)), false},
		"one path, spelt twice":   {volumeOf(hostPath("/a/b/")), volumeOf(local("/a//b"), "n1"), true},
		"a directory and a child": {volumeOf(hostPath("/a")), volumeOf(hostPath("/a/b")), true},
		"half a segment":          {volumeOf(hostPath("/a/b")), volumeOf(hostPath("/a/bc")), false},
		"one path on two nodes":   {volumeOf(local("/a"), "n1"), volumeOf(local("/a"), "n2"), false},
		"a node in common":        {volumeOf(local("/a"), "n1", "n2"), volumeOf(local("/a"), "n2"), true},
		"two file servers":        {volumeOf(nfs("one", "/a")), volumeOf(nfs("two", "/a")), false},
		"a share by two drivers": {
			volumeOf(nfs("Files", "/a/b")), volumeOf(csi("nfs.csi.k8s.io", "any", map[string]string{"server": "files", "share": "/a", "subDir": "b"})), true,
		},
		"one handle, disguised as a share": {volumeOf(csi("d", "1", nil)), volumeOf(csi("d", "1", map[string]string{"source": "a/b"})), true},
		"two directories of a share": {
			volumeOf(csi("nfs.csi.k8s.io", "1", map[string]string{"server": "files", "share": "/a", "subdir": "b"})),
			volumeOf(csi("nfs.csi.k8s.io", "2", map[string]string{"server": "files", "share": "/a", "subdir": "c"})), false,
		},
		"a GCE disk by two drivers": {volumeOf(gce("db")), volumeOf(csi(gceDiskDriver, "projects/p/zones/a/disks/db", nil)), true},
		"GCE disks in two zones": {
			volumeOf(csi(gceDiskDriver, "projects/p/zones/a/disks/db", nil)), volumeOf(csi(gceDiskDriver, "projects/p/zones/b/disks/db", nil)), false,
		},
		"an Azure disk, spelt twice": {
			volumeOf(source{AzureDisk: &corev1.AzureDiskVolumeSource{DataDiskURI: "/subscriptions/s/disks/DB"}}), volumeOf(csi(azureDiskDriver, "/Subscriptions/s/disks/db", nil)), true,
		},
		"a disk by two drivers": {
			volumeOf(source{AWSElasticBlockStore: &corev1.AWSElasticBlockStoreVolumeSource{VolumeID: "aws://zone/vol-1"}}), volumeOf(csi("ebs.csi.aws.com", "vol-1", nil)), true,
		},
	} {
		if SharesData(test.a, test.b) != test.shared || SharesData(test.b, test.a) != test.shared {
			t.Errorf("%s: want shared to be %t both ways", name, test.shared)
		}
	}
}

func gce(name string) source {
	return source{GCEPersistentDisk: &corev1.GCEPersistentDiskVolumeSource{PDName: name}}
}

func TestNoExtraFieldHidesAClash(t *testing.T) {
	share := map[string]string{"server": "files", "share": "/a", "subdir": "b"}
	fibre := func(targets ...string) source {
		return source{FC: &corev1.FCVolumeSource{TargetWWNs: targets, Lun: new(int32(1))}}
	}
	flex := source{FlexVolume: &corev1.FlexPersistentVolumeSource{Driver: "d"}}
	clashes := [][2]source{
		{csi("d", "1", nil), csi("d", "1", nil)},
		{csi("d", "1", map[string]string{"server": "files", "share": "/a"}), nfs("files", "/a/c")},
		{csi("nfs.csi.k8s.io", "1", share), csi("nfs.csi.k8s.io", "2", share)},
		{csi("smb.csi.k8s.io", "1", map[string]string{"source": "//files/a", "subdir": "b"}), csi("smb.csi.k8s.io", "2", map[string]string{"source": "//files/a/b", "subdir": ""})},
		{csi(gceDiskDriver, "projects/p/zones/a/disks/db", nil), gce("db")},
		{fibre("one"), fibre("two", "one")},
		{flex, flex},
	}
	attributes := rapid.MapOf(
		rapid.SampledFrom([]string{"server", "Server", "share", "SHARE", "source", "Source", "subdir", "subDir", "other"}),
		rapid.SampledFrom([]string{"", "x", "x/y", "//x/y", "..", "${pvc.metadata.name}"}))
	padded := func(t *rapid.T, s source) *corev1.PersistentVolume {
		volume := volumeOf(*s.DeepCopy())
		switch s, readOnly := volume.Spec.PersistentVolumeSource, rapid.Bool().Draw(t, "readOnly"); {
		case s.CSI != nil:
			extra := attributes.Draw(t, "attributes")
			maps.Copy(extra, s.CSI.VolumeAttributes)
			s.CSI.VolumeAttributes, s.CSI.ReadOnly = extra, readOnly
		case s.FC != nil:
			s.FC.TargetWWNs, s.FC.ReadOnly = append(s.FC.TargetWWNs, rapid.String().Draw(t, "target")), readOnly
		case s.FlexVolume != nil:
			s.FlexVolume.FSType, s.FlexVolume.ReadOnly = rapid.String().Draw(t, "fsType"), readOnly
		}
		return volume
	}
	rapid.Check(t, func(t *rapid.T) {
		clash := rapid.SampledFrom(clashes).Draw(t, "clash")
		if a, b := padded(t, clash[0]), padded(t, clash[1]); !SharesData(a, b) || !SharesData(b, a) {
			t.Fatalf("%v and %v do not clash", DisksOf(a), DisksOf(b))
		}
	})
}

func TestVolumeSecretsAreTheTenantsOwn(t *testing.T) {
	ref := func() *corev1.SecretReference { return &corev1.SecretReference{Namespace: "kube-system", Name: "key"} }
	for name, test := range map[string]struct {
		source source
		refs   int
		want   string
	}{
		"csi": {source: source{CSI: &corev1.CSIPersistentVolumeSource{
			ControllerPublishSecretRef: ref(), ControllerExpandSecretRef: ref(), NodeStageSecretRef: ref(), NodePublishSecretRef: ref(), NodeExpandSecretRef: ref(),
		}}, refs: 5},
		"cephfs":       {source: source{CephFS: &corev1.CephFSPersistentVolumeSource{SecretRef: ref()}}, refs: 1},
		"cinder":       {source: source{Cinder: &corev1.CinderPersistentVolumeSource{SecretRef: ref()}}, refs: 1},
		"flexVolume":   {source: source{FlexVolume: &corev1.FlexPersistentVolumeSource{SecretRef: ref()}}, refs: 1},
		"iscsi":        {source: source{ISCSI: &corev1.ISCSIPersistentVolumeSource{SecretRef: ref()}}, refs: 1},
		"rbd":          {source: source{RBD: &corev1.RBDPersistentVolumeSource{SecretRef: ref(), Keyring: defaultKeyring}}, refs: 1},
		"scaleIO":      {source: source{ScaleIO: &corev1.ScaleIOPersistentVolumeSource{SecretRef: ref()}}, refs: 1},
		"storageos":    {source: source{StorageOS: &corev1.StorageOSPersistentVolumeSource{SecretRef: &corev1.ObjectReference{Namespace: "kube-system", Name: "key"}}}, refs: 1},
		"azureFile":    {source: source{AzureFile: &corev1.AzureFilePersistentVolumeSource{SecretName: "key", SecretNamespace: new("kube-system")}}, refs: 1},
		"no namespace": {source: source{AzureFile: &corev1.AzureFilePersistentVolumeSource{SecretName: "key"}}, want: "no namespace"},
		"an attribute": {source: csi("d", "1", map[string]string{"secretNamespace": "kube-system"}), want: "secretNamespace"},
		"a node file":  {source: source{CephFS: &corev1.CephFSPersistentVolumeSource{SecretRef: ref(), SecretFile: "/etc/key"}}, want: "secret file"},
		"node keyring": {source: source{RBD: &corev1.RBDPersistentVolumeSource{Keyring: defaultKeyring}}, want: "keyring"},
	} {
		volume := volumeOf(test.source)
		before := encode(volume)
		host, err := tenant().HostVolume(volume, "")
		if checkRefusal(t, name, err, test.want); err != nil {
			continue
		}
		spec := encode(host.Spec.PersistentVolumeSource)
		if strings.Count(spec, `"key-x-kube-system-x-vc"`) != test.refs || strings.Count(spec, `"home"`) != test.refs || encode(volume) != before {
			t.Errorf("%s: the host has %s, and the tenant %s", name, spec, encode(volume))
		}
	}
}

func TestClassSecretsAreTheTenantsOwn(t *testing.T) {
	const name, namespace = "csi.storage.k8s.io/node-stage-secret-name", "csi.storage.k8s.io/node-stage-secret-namespace"
	data := claim(nil, map[string]string{"team": "red"})
	for title, test := range map[string]struct {
		parameters map[string]string
		// secret is the name that the host's provisioner ends up with.
		secret, want string
	}{
		"plain":              {parameters: map[string]string{name: "key", namespace: "ops"}, secret: "key-x-ops-x-vc"},
		"as the claim":       {parameters: map[string]string{name: "${pvc.name}", namespace: "${pvc.namespace}"}, secret: "data-x-shop-x-vc"},
		"in its namespace":   {parameters: map[string]string{name: "key", namespace: "${pvc.namespace}"}, secret: "key-x-shop-x-vc"},
		"from an annotation": {parameters: map[string]string{name: "${pvc.annotations['team']}-key", namespace: "ops"}, secret: "red-key-x-ops-x-vc"},
		"annotation missing": {parameters: map[string]string{name: "key${pvc.annotations['none']}", namespace: "ops"}, want: "no valid name"},
		"the volume's name":  {parameters: map[string]string{name: "${pv.name}", namespace: "ops"}, want: "template"},
		"half a pair":        {parameters: map[string]string{name: "key"}, want: name},
		"a driver's own key": {parameters: map[string]string{"clientSecret": "x"}, want: "clientSecret"},
	} {
		class := &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: "c"}, Parameters: test.parameters}
		annotations, err := tenant().SecretAnnotations(class, data)
		if checkRefusal(t, title, err, test.want); err != nil {
			continue
		}
		host, err := tenant().HostClass(class)
		if err != nil {
			t.Fatal(err)
		}
		secret, _ := expand(host.Parameters[name], tenant().HostClaim(data, Placement{Annotations: annotations}))
		if secret != test.secret || host.Parameters[namespace] != "home" {
			t.Errorf("%s: the host reads Secret %s/%s, want home/%s", title, host.Parameters[namespace], secret, test.secret)
		}
	}
}

func TestTheTenantIsShownNoHandleOrSecret(t *testing.T) {
	host := volumeOf(csi("d", "real-handle", map[string]string{"server": "real-server"}))
	host.Spec.CSI.NodeStageSecretRef = &corev1.SecretReference{Name: "real-secret"}
	host.Annotations = map[string]string{"volume.kubernetes.io/provisioner-deletion-secret-name": "real-secret", "example.com/secret": "real-secret", "tier": "gold"}
	shown := NewCopy(host, "gold")
	ShowVolume(shown, host, Keys{})
	if text := encode(shown); strings.Contains(text, "real-") || shown.Annotations["tier"] != "gold" || !IsCopy(shown) {
		t.Errorf("the copy is %s", text)
	}

	class := &storagev1.StorageClass{Parameters: map[string]string{"type": "fast", "csi.storage.k8s.io/secret-name": "s", "restuserkey": "k", "adminSecretName": "s"}}
	if diff := cmp.Diff(map[string]string{"type": "fast", hiddenParameter: digest(class.Name)[:10]}, Offer(class, "gold", false, nil).Parameters); diff != "" {
		t.Errorf("the offered parameters (-want +got):\n%s", diff)
	}
	class.MountOptions = []string{"username=smb", "password=real-password"}
	if text := encode(Offer(class, "gold", false, class)); strings.Contains(text, "real-") {
		t.Errorf("the offered class is %s", text)
	}
}

func TestATenantsClassIsNeverTheHostsDefault(t *testing.T) {
	host, err := tenant().HostClass(&storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{
		Name: "mine", Annotations: map[string]string{defaultClassAnnotation: "true", betaDefaultClassAnnotation: "true"},
	}})
	if err != nil || IsDefaultClass(host) || !IsPrivate(host) {
		t.Errorf("the host's class is %+v (%v)", host, err)
	}
}
