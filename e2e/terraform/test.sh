#!/usr/bin/env bash
# Applies, changes and destroys main.tf on the node and then in a tenant, and compares what a user sees. run.sh runs this on the node.
#
#   test.sh PROGRAMS PLUGINS
set -euo pipefail
# shellcheck source=e2e/node/lib.sh
. e2e/node/lib.sh
# shellcheck source=e2e/node/tenant.sh
. e2e/node/tenant.sh
# shellcheck source=e2e/terraform/local-path.sh
. e2e/terraform/local-path.sh

export PATH=$PATH:$1 TF_IN_AUTOMATION=true
plugins=$2

# show KUBECONFIG prints the PVCs and PVs, less the UID in a provisioned PV's name.
show() { list "$1" | sed -E 's/pvc-[0-9a-f-]{36}/pvc-UID/; s/ +/ /g'; }

list() {
	kubectl --kubeconfig "$1" get persistentvolumeclaims --namespace hub --no-headers --output \
		custom-columns=:.metadata.name,:.status.phase,:.spec.volumeName,:.spec.resources.requests.storage,:.status.capacity.storage,:.status.accessModes
	kubectl --kubeconfig "$1" get persistentvolumes --no-headers --output \
		'custom-columns=:.metadata.name,:.status.phase,:.spec.claimRef.name,:.spec.capacity.storage,:.spec.persistentVolumeReclaimPolicy,:.spec.nodeAffinity..values'
}

# play NAME KUBECONFIG POD_NAMESPACE POD_CLAIM prints what each step leaves. Pods run on the node, where a pod syncer would put them.
play() {
	local dir=$state/$1 log=$NODE_DIR/logs/tofu-$1.log
	export TF_VAR_kubeconfig=$2
	run_tofu() { tofu -chdir="$dir" "$1" -no-color "${@:2}" >>"$log" 2>&1 || { tail -n 30 "$log" >&2 && return 1; }; }
	mkdir "$dir"
	cp e2e/terraform/main.tf "$dir"
	run_tofu init -plugin-dir="$plugins"

	run_tofu apply -auto-approve -parallelism=30
	echo "applied"
	show "$2"

	await kubectl --namespace "$3" get serviceaccount default
	run_pod "$3" "$4" 'echo kept >/data/file'
	run_pod "$3" "$4" 'cat /data/file'
	await says Bound kubectl --kubeconfig "$2" --namespace hub get persistentvolumeclaim scratch
	run_tofu plan -detailed-exitcode
	echo "used by a pod, and without drift"
	show "$2"
	count_local_disks

	run_tofu apply -auto-approve -var share_size=2Gi
	[ "$1" = plain ] || await says 'Kubernetes cannot grow' tenant --namespace hub describe persistentvolumeclaim share-0
	echo "resized"
	show "$2"

	run_tofu destroy -auto-approve -parallelism=30
	await says 'No resources found' kubectl --kubeconfig "$2" get persistentvolumes
	await says 'No resources found' kubectl get persistentvolumes
	echo "destroyed"
	kubectl get storageclasses --output name
	count_local_disks
}

start_local_path
play plain "$KUBECONFIG" hub scratch >"$NODE_DIR/logs/plain.txt"
say "played on the plain cluster"

start_tenant
install_chart --values e2e/terraform/values.yaml
await tenant get storageclass local-path
play tenant "$state/tenant.kubeconfig" team-a scratch-x-hub-x-dev >"$NODE_DIR/logs/tenant.txt"
say "played in the tenant"

diff -u "$NODE_DIR/logs/plain.txt" "$NODE_DIR/logs/tenant.txt"
say "ok: the tenant shows what the plain cluster does"
