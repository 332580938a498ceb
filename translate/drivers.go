package translate

import (
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
)

// driver is what we know of one storage driver. docs/support.md says where that comes from.
type driver struct {
	// names are those of its CSI driver or provisioner. An installation may put its own name and a dot before one.
	names []string
	// marker is an attribute by which its volumes are known, for a driver that each installation names for itself.
	marker string

	// locate returns the storage that a volume names.
	locate func(csiVolume) storage
	// foreignAttributes lead to storage or credentials that locate cannot tell, in lower case.
	foreignAttributes []string

	// orders begin the keys of a claim's annotations that it obeys. They count on a claim of any class.
	// A key whose domain has the word "csi" counts without being listed.
	orders []string
	// labelOrders are the same for labels.
	labelOrders []string
	// plainOrders are labels and annotations that it obeys, and that mean other things to other programs.
	// They count only on a claim of its own classes.
	plainOrders []string
	// sources are those of its orders that name data to copy.
	sources []string

	// guardsClaims says that its webhook refuses to delete a claim that any snapshot names, unless the volume says Retain.
	guardsClaims bool
}

const (
	azureDiskDriver = "disk.csi.azure.com"
	ebsDriver       = "ebs.csi.aws.com"
	gceDiskDriver   = "pd.csi.storage.gke.io"
	portworxDriver  = "pxd.portworx.com"
	vSphereDriver   = "csi.vsphere.vmware.com"
)

// drivers is the one table of drivers. The fence and the decision to delete a disk both read it.
var drivers = sync.OnceValue(func() []driver {
	// Portworx takes each label and annotation of a claim as a parameter.
	portworx := []string{"px/", "portworx.io/", "openstorage.io/", "csi.openstorage.org/", "secret_key", "proxy_", "pure_", "io_pr", "io_throttle_"}
	return []driver{
		{names: []string{ebsDriver}, locate: diskByID("ebs")},
		{names: []string{"efs.csi.aws.com"}, locate: locateEFS, foreignAttributes: []string{"mounttargetip", "mounttargetipmap"}},
		{names: []string{gceDiskDriver}, locate: locateGCEDisk},
		{names: []string{"filestore.csi.storage.gke.io"}, locate: locateFilestore},
		{names: []string{azureDiskDriver}, locate: locateAzureDisk},
		{names: []string{"file.csi.azure.com"}, locate: locateAzureFiles, foreignAttributes: []string{"csi.storage.k8s.io/pvc/namespace"}},
		{names: []string{"nfs.csi.k8s.io"}, locate: locateNFS},
		{names: []string{"smb.csi.k8s.io"}, locate: locateSMB},
		{names: []string{"cephfs.csi.ceph.com"}, locate: locateCephFS},
		{names: []string{"rbd.csi.ceph.com"}, locate: locateRBD},
		{marker: "node_attach_driver", locate: locateDemocratic},
		{names: []string{"zfs.csi.openebs.io"}, locate: diskByID("zfs")},
		{names: []string{"topolvm.io", "topolvm.cybozu.com"}, locate: diskByID("topolvm")},
		{names: []string{"linstor.csi.linbit.com"}, locate: locateLINSTOR},
		{names: []string{vSphereDriver}, locate: locateVSphere, orders: []string{"cns.vmware.com"}, guardsClaims: true},
		{
			names: []string{"driver.longhorn.io"}, locate: diskByID("longhorn"),
			labelOrders: []string{"recurring-job.longhorn.io/", "recurring-job-group.longhorn.io/"},
		},
		{
			names: []string{"csi.trident.netapp.io"}, locate: diskByID("trident"),
			orders:  []string{"trident.netapp.io/", "forklift.konveyor.io/netapp-shift"},
			sources: []string{"trident.netapp.io/cloneFromPVC", "trident.netapp.io/cloneFromSnapshot"},
		},
		{
			names: []string{portworxDriver, "kubernetes.io/portworx-volume"}, locate: locatePortworx,
			orders: portworx, labelOrders: portworx,
			plainOrders: strings.Fields(`aggregation_level async_io auto_fstrim backend best_effort_location_provisioning block_size cascaded
				compressed cow_ondemand createoptions csi_mount_options dedupe direct_io early_ack ephemeral export export_options fastpath fg
				force_unsupported_fs_type fs group journal labels match_src_vol_provision mount_options nearsync nearsync_replication_strategy
				nodes nodiscard parent priority_io queue_depth rack racks readahead regions repl scale scan_policy_action scan_policy_trigger
				secure shared sharedv4 sharedv4_mount_options size snap_interval snap_schedule sticky storagepolicy winshare zones`),
			sources: []string{"parent"},
		},
	}
})

func (d driver) isNamed(name string) bool {
	return slices.ContainsFunc(d.names, func(own string) bool { return name == own || strings.HasSuffix(name, "."+own) })
}

// driverFor goes by the name before any marker, which a tenant could add to another driver's volume.
func driverFor(source *corev1.CSIPersistentVolumeSource) (driver, bool) {
	all := drivers()
	i := slices.IndexFunc(all, func(d driver) bool { return d.isNamed(source.Driver) })
	if i < 0 {
		i = slices.IndexFunc(all, func(d driver) bool { return d.marker != "" && source.VolumeAttributes[d.marker] != "" })
	}
	if i < 0 {
		return driver{}, false
	}
	return all[i], true
}

// GuardsItsClaim reports whether the host may refuse to delete a volume's claim while the volume says Delete.
func GuardsItsClaim(volume *corev1.PersistentVolume) bool {
	if volume.Spec.CSI == nil {
		return false
	}
	d, _ := driverFor(volume.Spec.CSI)
	return d.guardsClaims
}
