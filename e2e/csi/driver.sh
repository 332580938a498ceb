# shellcheck shell=bash
# The host's CSI driver. e2e/node/lib.sh is sourced first.

driver_data=/var/lib/driver

# start_driver CRDS gives the host a default storage class and a default snapshot class.
start_driver() {
	local socket=/var/lib/kubelet/plugins_registry/driver.sock name=directories.lab.volbridge.io
	kubectl create --kustomize "$1" >/dev/null
	await kubectl get volumesnapshotclasses,volumesnapshotcontents,volumesnapshots
	kubectl create -f - >/dev/null <<-EOF
		{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: $name}, spec: {attachRequired: false}}
		---
		{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: $name, allowVolumeExpansion: true,
		 metadata: {name: disks, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}}
		---
		{apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshotClass, driver: $name, deletionPolicy: Delete,
		 metadata: {name: snapshots, annotations: {snapshot.storage.kubernetes.io/is-default-class: "true"}}}
	EOF
	mkdir -p $driver_data/{disks,snapshots}
	daemon driver -socket $socket -data $driver_data
	daemon csi-provisioner --csi-address $socket --kubeconfig "$KUBECONFIG"
	daemon csi-resizer --csi-address $socket --kubeconfig "$KUBECONFIG"
	daemon csi-snapshotter --csi-address $socket --kubeconfig "$KUBECONFIG"
	daemon snapshot-controller --kubeconfig "$KUBECONFIG"
	await says $name kubectl get csinode node --output 'jsonpath={.spec.drivers}'
}

# driver_has COUNT disks|snapshots looks at the storage itself, and not at what an API server says of it.
driver_has() {
	local found
	mapfile -t found < <(ls "$driver_data/$2")
	((${#found[@]} == $1)) || { echo "want $1 $2 on the driver, got: ${found[*]:-none}" >&2 && return 1; }
}
