package translate

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagevolume "k8s.io/component-helpers/storage/volume"
	"pgregory.net/rapid"

	"github.com/volbridge/volbridge/config"
)

// of returns a driver's source, from a handle and attributes as KEY=VALUE.
func of(driver string) func(handle string, attributes ...string) source {
	return func(handle string, attributes ...string) source {
		all := map[string]string{}
		for _, attribute := range attributes {
			key, value, _ := strings.Cut(attribute, "=")
			all[key] = value
		}
		return csi(driver, handle, all)
	}
}

// driverRows say what one entry of the table must know.
type driverRows struct {
	// disk is a neighbour's. The fence takes each of same for that disk or a part of it, and none of other. All are well formed.
	disk        source
	same, other []source
	// refused are by a phrase of the refusal.
	refused map[string]source
}

func rowsByDriver() map[string]driverRows {
	const (
		azureID = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Compute/disks/"
		cephID  = "0001-0009-rook-ceph-000000000000000a-0b6c2f3e-5a7d-11ee-8c99-0242ac120002"
		unequal = "other storage"
	)
	ebs, efs, pd, filestore := of(ebsDriver), of("efs.csi.aws.com"), of(gceDiskDriver), of("filestore.csi.storage.gke.io")
	azure, files, nfsCSI, smb := of(azureDiskDriver), of("file.csi.azure.com"), of("nfs.csi.k8s.io"), of("smb.csi.k8s.io")
	cephfs, rbd, democratic := of("rook-ceph.cephfs.csi.ceph.com"), of("rbd.csi.ceph.com"), of("org.example.truenas")
	byID := func(driver string) driverRows {
		disk := of(driver)
		return driverRows{disk: disk("pvc-a"), same: []source{disk("PVC-A")}, other: []source{disk("pvc-b")}, refused: map[string]source{"plain name": disk("../pvc-a")}}
	}
	return map[string]driverRows{
		"EBS": {
			disk: ebs("vol-1"), other: []source{ebs("vol-2")}, refused: map[string]source{"plain name": ebs("aws://zone/vol-1")},
			same: []source{{AWSElasticBlockStore: &corev1.AWSElasticBlockStoreVolumeSource{VolumeID: "aws://zone/vol-1"}}},
		},
		"EFS": {
			disk:  efs("efs:fs-1::fsap-a"),
			same:  []source{efs("fs-1"), efs("efs:fs-1"), efs("fs-1:/any"), efs("fs-1:/inner:fsap-a"), nfs("eu-west-1a.fs-1.efs.eu-west-1.amazonaws.com", "/")},
			other: []source{efs("fs-1::fsap-b"), efs("fs-2")},
			refused: map[string]source{
				"FILE-SYSTEM": efs("fs-1:a:fsap-b:c"), "ACCESS-POINT": efs("fs-1:/..:fsap-b"), "mountTargetIp": efs("fs-2", "mountTargetIp=10.0.0.1"),
			},
		},
		"EFS by path": {disk: efs("fs-1:/a"), same: []source{efs("fs-1"), efs("fs-1:a/b/")}, other: []source{efs("fs-1:/b")}},
		"GCE PD": {
			disk:  pd("projects/p/zones/a/disks/db"),
			same:  []source{pd("projects/p/zones/multi-zone/disks/db"), pd("projects/UNSPECIFIED/zones/UNSPECIFIED/disks/db"), gce("db")},
			other: []source{pd("projects/p/zones/b/disks/db"), pd("projects/p/zones/a/disks/web")}, refused: map[string]source{"projects/PROJECT": pd("db")},
		},
		"Filestore": {
			disk: filestore("modeInstance/z/theirs/vol1", "ip=10.0.0.1", "volume=vol1"),
			same: []source{
				filestore("modeInstance/z/mine/vol1", "ip=10.0.0.1", "volume=vol1"), filestore("any/z/theirs/other", "ip=10.0.0.2", "volume=other"),
				filestore("modeMultishare/x/p/z/mine/vol1", "ip=::ffff:10.0.0.1"), nfs("10.0.0.1", "/vol1/inner"),
			},
			other: []source{filestore("modeInstance/z/mine/vol1", "ip=10.0.0.2", "volume=vol1")},
			refused: map[string]source{
				"another share": filestore("modeInstance/z/mine/a", "ip=10.0.0.2", "volume=b"), "LOCATION": filestore("mine", "ip=10.0.0.2", "volume=b"),
			},
		},
		"Filestore multishare": {
			disk: filestore("modeMultishare/x/p/z/i/a", "ip=10.0.0.1"), other: []source{filestore("modeMultishare/x/p/z/i/b", "ip=10.0.0.1")},
			same: []source{filestore("modeInstance/z/i/b", "ip=10.0.0.2", "volume=b")},
		},
		"Azure Disk": {
			disk: azure(azureID + "db"), same: []source{azure(strings.ToUpper(azureID + "db"))}, other: []source{azure(azureID + "web")},
			refused: map[string]source{"resource ID": azure("/more" + azureID + "db")},
		},
		"Azure Files": {
			disk: files("group#account#share"),
			same: []source{
				files("other#Account#share#"), files("free", "storageAccount=account", "shareName=share", "folderName=inner"),
				smb("free", "source=//account.file.core.windows.net/share"), nfs("account.privatelink.file.core.windows.net", "/account/share"),
			},
			other: []source{files("group#account#mine", "shareName=mine"), files("group#mine#share")},
			refused: map[string]source{
				unequal: files("group#account#share", "shareName=mine"), "pvc/namespace": files("g#a#s", "csi.storage.k8s.io/pvc/namespace=neighbour"),
				"namespace of a Secret": files("g#a#s###neighbour"), "one storage account": files("g#a#s", "server=account.file.core.windows.net"),
				"plainly": files("free", "storageAccount=a", "shareName=s/../t"),
			},
		},
		"NFS": {
			disk: nfsCSI("files#export#a#pvc-1#", "server=files", "share=/export", "subdir=a"),
			same: []source{
				nfsCSI("files/export##", "server=Files.", "share=/export"), nfsCSI("files/export/a/b", "server=files", "share=/export/a/b"), nfs("files", "/export/a"),
			},
			other: []source{nfsCSI("files#export#b", "server=files", "share=/export", "subDir=b"), nfsCSI("free", "server=files", "share=/export/b")},
			refused: map[string]source{
				unequal: nfsCSI("files#export#", "server=files", "share=/export", "subDir=mine"), "deletes by": nfsCSI("files/export/a", "server=mine", "share=/"),
				"template": nfsCSI("free", "server=files", "share=/export", "subDir=${pvc.metadata.name}"), "no share": nfsCSI("free", "server=files"),
				"two spellings": nfsCSI("free", "server=mine", "Server=files", "share=/"), "neither a host name": nfsCSI("free", "server=0x0a.1", "share=/"),
				`"addr"`: nfsCSI("free", "server=mine", "share=/", "mountOptions=hard,addr=10.0.0.1"), `"167772161"`: nfs("167772161", "/"),
			},
		},
		"SMB": {
			disk:  smb("files/share#a#pvc-1#", "source=//files/share", "subdir=a"),
			same:  []source{smb("files/share##", "source=//files/share"), smb("free", `source=\\FILES\Share\A`)},
			other: []source{smb("files#share/b", "source=//files/share", "subDir=b")},
			refused: map[string]source{
				unequal: smb("files/share##", "source=//files/share", "subDir=mine"), "kubelet's": smb("free", "source=//mine/share", "csi.storage.k8s.io/ephemeral=true"),
			},
		},
		"CephFS": {
			disk: cephfs(cephID, "subvolumePath=/volumes/csi/a/1"),
			same: []source{
				cephfs("free", "staticVolume=true", "rootPath=/volumes"), cephfs(strings.Replace(cephID, "0a-", "0A-", 1)), {CephFS: &corev1.CephFSPersistentVolumeSource{}},
			},
			other: []source{cephfs("free", "staticVolume=true", "rootPath=/volumes/mine")}, refused: map[string]source{"rootPath": cephfs("free")},
		},
		"Ceph RBD": {
			disk: rbd(cephID, "pool=p", "imageName=csi-vol-a"), other: []source{rbd("mine", "staticVolume=true", "pool=p")},
			same:    []source{rbd("csi-vol-a", "staticVolume=true", "pool=p"), {RBD: &corev1.RBDPersistentVolumeSource{RBDPool: "p", RBDImage: "csi-vol-a"}}},
			refused: map[string]source{"an image": rbd("p/csi-vol-a", "staticVolume=true")},
		},
		"democratic-csi": {
			disk:  democratic("a", "node_attach_driver=iscsi", "iqn=iqn.x:a", "lun=0"),
			same:  []source{democratic("b", "node_attach_driver=iscsi", "iqn=IQN.x:a", "lun=00"), {ISCSI: &corev1.ISCSIPersistentVolumeSource{IQN: "iqn.x:a"}}},
			other: []source{democratic("b", "node_attach_driver=iscsi", "iqn=iqn.x:b", "lun=0"), democratic("b", "node_attach_driver=hostpath", "path=/opt/data/b")},
			refused: map[string]source{
				"policy.allowedHostPaths": democratic("b", "node_attach_driver=hostpath", "path=/"), "none of": democratic("b", "node_attach_driver=zfs-local"),
				"not in a directory": democratic("b", "node_attach_driver=hostpath", "path=/opt/data/link/../b"),
			},
		},
		"democratic-csi shares": {
			disk:  democratic("a", "node_attach_driver=smb", "server=files", "share=a"),
			same:  []source{smb("free", "source=//files/a/b"), of("renamed")("free", "source=//files/a", "node_attach_driver=iscsi", "lun=0")},
			other: []source{democratic("b", "node_attach_driver=smb", "server=files", "share=b"), democratic("b", "node_attach_driver=nfs", "server=files", "share=/b")},
		},
		"LINSTOR": {
			disk: of("linstor.csi.linbit.com")("pvc-a"), same: []source{of("linstor.csi.linbit.com")("PVC-A/0")}, other: []source{of("linstor.csi.linbit.com")("pvc-b")},
			refused: map[string]source{"a resource": of("linstor.csi.linbit.com")("pvc-a/+0")},
		},
		"vSphere": {
			disk: of(vSphereDriver)("0b6c-a"), same: []source{of(vSphereDriver)("0B6C-A")}, other: []source{of(vSphereDriver)("file:0b6c-b")},
			refused: map[string]source{"file's path": of(vSphereDriver)("a.vmdk")},
		},
		"Portworx": {
			disk: of(portworxDriver)("12345"), same: []source{of(portworxDriver)("pvc-neighbour")}, other: []source{of(portworxDriver)("6789")},
			refused: map[string]source{"plain name": of(portworxDriver)("name=pvc-neighbour")},
		},
		"OpenEBS ZFS": byID("zfs.csi.openebs.io"), "TopoLVM": byID("topolvm.io"), "Longhorn": byID("driver.longhorn.io"), "Trident": byID("csi.trident.netapp.io"),
	}
}

func checkWithItsDriverAllowed(s source) error {
	return CheckVolume(config.Policy{AllowedDrivers: []string{driverOf(&s)}, AllowedHostPaths: []string{"/opt/data"}}, volumeOf(s))
}

func provisioned(name string, s source) *corev1.PersistentVolume {
	volume := volumeOf(s)
	volume.Name, volume.Annotations = name, map[string]string{storagevolume.AnnDynamicallyProvisioned: "any"}
	return volume
}

// The syncer compares only the volumes that its index finds: those at one directory, or one above the other.
func meetInTheIndex(a, b *corev1.PersistentVolume) bool {
	isAbove := func(outer, inner Disk) bool {
		return slices.ContainsFunc(append(inner.Parents(), inner), func(d Disk) bool { return d.String() == outer.String() })
	}
	return slices.ContainsFunc(DisksOf(a), func(x Disk) bool {
		return slices.ContainsFunc(DisksOf(b), func(y Disk) bool { return isAbove(x, y) || isAbove(y, x) })
	})
}

func TestEachDriversStorageIsKnown(t *testing.T) {
	for name, rows := range rowsByDriver() {
		t.Run(name, func(t *testing.T) {
			theirs := provisioned("pvc-neighbour", rows.disk)
			for _, s := range slices.Concat(rows.same, rows.other, []source{rows.disk}) {
				checkRefusal(t, encode(s), checkWithItsDriverAllowed(s), "")
			}
			for _, s := range rows.same {
				if ours := volumeOf(s); !SharesData(ours, theirs) || !SharesData(theirs, ours) || !meetInTheIndex(ours, theirs) {
					t.Errorf("%s is not taken for the neighbour's disk", encode(s))
				}
			}
			for _, s := range rows.other {
				if ours := provisioned("pvc-ours", s); SharesData(ours, theirs) || Erases(ours, theirs) || Erases(theirs, ours) {
					t.Errorf("%s is taken for the neighbour's disk", encode(s))
				}
			}
			for phrase, s := range rows.refused {
				checkRefusal(t, encode(s), checkWithItsDriverAllowed(s), phrase)
				checkRefusal(t, encode(s), checkWithItsDriverAllowed(s), "policy.allowed")
			}
		})
	}
}

func TestEachDriverHasRows(t *testing.T) {
	for _, d := range drivers() {
		covered := false
		for _, rows := range rowsByDriver() {
			found, _ := driverFor(rows.disk.CSI)
			covered = covered || slices.Equal(found.names, d.names) && found.marker == d.marker
		}
		if !covered {
			t.Errorf("rowsByDriver has nothing for %v %s", d.names, d.marker)
		}
	}
}

// Such volumes are refused, but a host may have them: its own, or an earlier release's.
func TestDeletionGoesByWhatTheHandleErases(t *testing.T) {
	nfsCSI, files, filestore := of("nfs.csi.k8s.io"), of("file.csi.azure.com"), of("filestore.csi.storage.gke.io")
	for name, test := range map[string]struct {
		deleted, other source
		erases         bool
	}{
		"a whole NFS share":        {nfsCSI("files#export#", "server=files", "share=/export", "subDir=mine"), nfs("files", "/export/theirs"), true},
		"an access point":          {of("efs.csi.aws.com")("fs-1:/mine:fsap-a"), of("efs.csi.aws.com")("fs-1:/theirs:fsap-a"), true},
		"not what is above it":     {of("efs.csi.aws.com")("fs-1::fsap-a"), of("efs.csi.aws.com")("fs-1"), false},
		"an instance, by in-tree":  {filestore("modeInstance/z/i/vol1", "ip=10.0.0.1", "volume=vol1"), nfs("10.0.0.1", "/vol1/inner"), true},
		"a share with folders":     {files("g#a#s###ns", "folderName=mine"), files("g#a#s##1#ns", "folderName=theirs"), true},
		"shares from one template": {files("g#a#one###ns", "shareName=${pvc.metadata.name}"), files("g#a#two###ns", "shareName=${pvc.metadata.name}"), false},
		"a new directory of EFS":   {nfs("fs-1.efs.eu-west-1.amazonaws.com", "/pvc-a"), of("efs.csi.aws.com")("fs-1::fsap-a"), false},
		"an unknown driver's":      {of("d")("1", "server=files", "share=/export"), of("d")("2", "server=files", "share=/export"), false},
	} {
		if got := Erases(provisioned("a", test.deleted), provisioned("b", test.other)); got != test.erases {
			t.Errorf("%s: erases is %t", name, got)
		}
	}
}

func TestAnAcceptedShareErasesOnlyWhatItMounts(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"files", "export", "a", "/", "#", "#", ":", "..", `\`, "${pv.metadata.name}"})
	text := rapid.Map(rapid.SliceOfN(pieces, 0, 7), func(all []string) string { return strings.Join(all, "") })
	rapid.Check(t, func(t *rapid.T) {
		handle, subdir := text.Draw(t, "handle"), "subDir="+text.Draw(t, "subDir")
		for _, d := range drivers() {
			d.locate(csiVolume{"v", of("any")(handle, subdir).CSI}) // No handle may panic a parser.
		}
		for _, s := range []source{of("nfs.csi.k8s.io")(handle, "server=files", "share=/export/a", subdir), of("smb.csi.k8s.io")(handle, "source=//files/export/a", subdir)} {
			for _, neighbour := range []source{nfs("files", "/export/b"), of("smb.csi.k8s.io")("theirs", "source=//files/export/b")} {
				if checkWithItsDriverAllowed(s) == nil && Erases(volumeOf(s), volumeOf(neighbour)) {
					t.Fatalf("%s is accepted, and erases %s", encode(s), encode(neighbour))
				}
			}
		}
	})
}

func TestAMountOptionCannotReachElsewhere(t *testing.T) {
	for name, edit := range map[string]func(*corev1.PersistentVolume){
		"the field": func(v *corev1.PersistentVolume) { v.Spec.MountOptions = []string{"hard", "ro, ADDR=10.0.0.1"} },
		"the annotation": func(v *corev1.PersistentVolume) {
			v.Annotations = map[string]string{corev1.MountOptionAnnotation: "ro,bind"}
		},
	} {
		volume := volumeOf(nfs("files", "/a"))
		volume.Spec.MountOptions = []string{"hard"}
		host, err := tenant().HostVolume(volume, "")
		if err != nil {
			t.Fatal(err)
		}
		edit(volume)
		checkRefusal(t, name, CheckVolume(config.Policy{AllowedDrivers: []string{"nfs"}}, volume), "mount option")
		FollowVolume(host, tenant().RecordOf(host), volume)
		if got := mountOptionsOf(host); !slices.Equal(got, []string{"hard", ""}) {
			t.Errorf("%s: after an edit, the host mounts with %q", name, got)
		}
		checkRefusal(t, name, CheckMountOptions(volume, host), "mount option")
	}
}
