package translate

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func smbClass(name string) *storagev1.StorageClass {
	return &storagev1.StorageClass{
		ObjectMeta:   metav1.ObjectMeta{Name: name},
		Provisioner:  "smb.csi.k8s.io",
		Parameters:   map[string]string{"csi.storage.k8s.io/fstype": "ext4", "source": "//real-server/share", "tier": "user=a,pass=real-1", "adminPassword": "real2"},
		MountOptions: []string{"vers=3.0,noperm", "password=real three"},
	}
}

func TestOfAClassOnlyWhatDescribesItsDisksIsShown(t *testing.T) {
	host := smbClass("files")
	host.Annotations = map[string]string{
		"kapp.k14s.io/original": encode(host), "endpoint": "https://real-server", "kubernetes.io/description": "See https://wiki/files, password=real-4", "team": "storage",
	}
	offer := Offer(host, "files", false, nil)
	if text := encode(offer); strings.Contains(text, "real") {
		t.Errorf("the offered class is %s", text)
	}
	want := []string{"kubernetes.io/description", "team", offerAnnotation, "csi.storage.k8s.io/fstype", hiddenParameter}
	if diff := cmp.Diff(want, append(slices.Sorted(maps.Keys(offer.Annotations)), slices.Sorted(maps.Keys(offer.Parameters))...)); diff != "" {
		t.Errorf("the keys (-want +got):\n%s", diff)
	}
}

func TestAVolumesAnnotationsTellNoSource(t *testing.T) {
	host := volumeOf(csi("d", "real-handle", nil))
	host.Annotations = map[string]string{corev1.MountOptionAnnotation: "password=real", "example.com/id": "real-handle", "EXPORT_block": "Path = /real", "team": "storage"}
	volume := NewCopy(host, "")
	ShowVolume(volume, host, Keys{})
	if text := encode(volume); strings.Contains(text, "real") || volume.Annotations["team"] != "storage" {
		t.Errorf("the copy is %s", text)
	}
}

func TestWhichClassRepeatsTheHosts(t *testing.T) {
	host := smbClass("files")
	edited := func(edit func(*storagev1.StorageClass)) *storagev1.StorageClass {
		class := Offer(host, "copy", false, nil)
		edit(class)
		return class
	}
	for name, test := range map[string]struct {
		own     *storagev1.StorageClass
		repeats bool
	}{
		"a copy with Retain":    {edited(func(c *storagev1.StorageClass) { c.ReclaimPolicy = new(corev1.PersistentVolumeReclaimRetain) }), true},
		"the host's manifest":   {smbClass("mine"), true},
		"a copy of its like":    {Offer(smbClass("other"), "copy", false, nil), false},
		"no parameters":         {edited(func(c *storagev1.StorageClass) { c.Parameters = nil }), false},
		"one parameter more":    {edited(func(c *storagev1.StorageClass) { c.Parameters["subDir"] = "a" }), false},
		"other mount options":   {edited(func(c *storagev1.StorageClass) { c.MountOptions = []string{"noperm"} }), false},
		"another provisioner":   {edited(func(c *storagev1.StorageClass) { c.Provisioner = "d" }), false},
		"topologies of its own": {edited(func(c *storagev1.StorageClass) { c.AllowedTopologies = []corev1.TopologySelectorTerm{{}} }), false},
	} {
		if Repeats(test.own, host) != test.repeats {
			t.Errorf("%s: want repeats to be %t", name, test.repeats)
		}
	}
}

func TestTheHostsWordsLoseCredentialsAndAddresses(t *testing.T) {
	volume := volumeOf(csi("d", "vol-0abc", map[string]string{"server": "10.0.0.1", "csi.storage.k8s.io/pvc/name": "data-x-shop-x-vc"}))
	for text, want := range map[string]string{
		"mount -o vers=3.0,noperm,password=real three //real-server/share failed": "mount -o vers=3.0,noperm,password=[hidden] [hidden] failed",
		"login as admin with real2 failed":                                        "login as admin with [hidden] failed",
		"cannot grow vol-0abc on 10.0.0.1 for data-x-shop-x-vc":                   "cannot grow [hidden] on [hidden] for data-x-shop-x-vc",
		"options=pass=a,user=b and client_secret=c":                               "options=pass=[hidden],user=b and client_secret=[hidden]",
		`sent {"apiKey": "a b","size":1}`:                                         `sent {"apiKey": [hidden],"size":1}`,
		`Post "https://admin:a@array/v1": timeout`:                                `Post "https://[hidden]@array/v1": timeout`,
		`exceeded quota: storage, requested: requests.storage=5Gi of ext4`:        "",
		`secrets "key" not found`:                                                 "",
	} {
		if want == "" {
			want = text
		}
		if got := Redact(text, smbClass("files"), volume); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
