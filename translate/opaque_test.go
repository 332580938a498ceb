package translate

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestACopySaysCSIOnlyIfItsVolumeIsMountedAsOne(t *testing.T) {
	for name, test := range map[string]struct {
		source source
		isCSI  bool
	}{
		"CSI":          {csi("d", "1", nil), true},
		"migrated":     {source{AWSElasticBlockStore: &corev1.AWSElasticBlockStoreVolumeSource{VolumeID: "vol-1"}}, true},
		"a stand-in":   {source{}, true},
		"NFS":          {nfs("files", "/a"), false},
		"a local disk": {local("/a"), false},
	} {
		shown := NewCopy(volumeOf(test.source), "")
		twin := shown.DeepCopy()
		twin.Name = "twin"
		Rename(shown, "alias")
		if isCSI := shown.Spec.CSI != nil; isCSI != test.isCSI || !IsCopy(shown) || HostNameOf(shown) != "v" || !IsTwin(twin) || !Erases(shown, twin) {
			t.Errorf("%s: the copy is %s", name, encode(shown))
		}
	}
}
