#!/usr/bin/env bash
# Velero backs up and restores a claim: on the host as a control, then in a tenant. run.sh runs this on the node.
#
#   test.sh PATH CRDS    the folders of the programs, and the folder of the snapshot CRDs
set -euo pipefail
# shellcheck source=e2e/node/lib.sh
. e2e/node/lib.sh
# shellcheck source=e2e/node/tenant.sh
. e2e/node/tenant.sh
# shellcheck source=e2e/csi/driver.sh
. e2e/csi/driver.sh
# shellcheck source=e2e/velero/storage.sh
. e2e/velero/storage.sh
# shellcheck source=e2e/velero/velero.sh
. e2e/velero/velero.sh

export PATH=$PATH:$1 AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test AWS_EC2_METADATA_DISABLED=true
bucket=backups words="written before the backup"

# The pod runs on the host either way. For the tenant it mounts the claim by its name there, as a pod syncer's would.
host_pod() { run_pod shop data "$1"; }
tenant_pod() { run_pod team-a data-x-shop-x-dev "$1"; }

# The node cannot lose its datastore, so the control loses every object that knows of the data or of the backup.
host_loses_everything() {
	kubectl --namespace velero patch restore.velero.io/after-deletion --type merge --patch '{"metadata": {"finalizers": null}}' >/dev/null
	kubectl delete namespace shop velero --timeout 5m >/dev/null
	kubectl delete volumesnapshotcontents --all --timeout 5m >/dev/null
}

# The claim's disk outlives the datastore, and holds the name that the restored claim needs. The syncer's own credentials
# may not list pods, so it is pruned by name.
tenant_loses_everything() {
	wipe_tenant
	await host exec deployment/volbridge -- volbridge prune pvc/data -n shop --yes
}

await_bound() {
	await says Bound in_cluster kubectl --namespace shop get persistentvolumeclaim data --output 'jsonpath={.status.phase}'
}

# restore SIDE NAME waits until the disk is gone, so that the file can come only from the snapshot.
restore() {
	await driver_has 0 disks
	completes restore "$2" --from-backup nightly
	await_bound
	says "$words" "$1_pod" "cat /data/file"
}

# play SIDE KUBECONFIG
play() {
	local side=$1 cluster=$2
	start_velero "$side"
	in_cluster kubectl create -f e2e/velero/shop.yaml >/dev/null
	await_bound
	"${side}_pod" "echo $words >/data/file"
	completes backup nightly --include-namespaces shop
	driver_has 1 snapshots
	say "ok: $side: a backup leaves a snapshot on the driver"

	in_cluster kubectl delete namespace shop --timeout 5m >/dev/null
	restore "$side" after-deletion
	say "ok: $side: after the namespace is deleted, a restore brings back the file"

	stop_velero
	"${side}_loses_everything"
	start_velero "$side"
	await in_cluster velero backup get nightly
	restore "$side" after-loss
	say "ok: $side: after every object is lost, a new Velero finds the backup and brings back the file"

	driver_has 1 snapshots
	in_cluster velero backup delete nightly --confirm >/dev/null
	await driver_has 0 snapshots
	says "$words" "${side}_pod" "cat /data/file"
	say "ok: $side: deleting the backup deletes the driver's snapshot, and spares the restored disk"

	in_cluster kubectl delete namespace shop --timeout 5m >/dev/null
	await driver_has 0 disks
	stop_velero
}

start_driver "$2"
start_object_store $bucket
play host "$KUBECONFIG"

start_tenant
install_chart --set sync.toHost.volumeSnapshots.enabled=true
play tenant "$state/tenant.kubeconfig"
