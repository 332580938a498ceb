# shellcheck shell=bash
# shellcheck disable=SC2154 # lib.sh, which is sourced first, sets state; test.sh sets the rest.
# Velero, in the cluster whose kubeconfig is $cluster.

in_cluster() { KUBECONFIG=$cluster "$@"; }

# start_velero PREFIX keeps backups in that folder of the bucket.
# The server is a process beside the cluster, because the tenant runs no pods. A restore still reads its Deployment.
start_velero() {
	in_cluster velero install --features EnableCSI --use-volume-snapshots=false --no-secret \
		--image localhost/unused --plugins localhost/unused --provider aws --bucket "$bucket" --prefix "$1" \
		--backup-location-config region=local,s3Url=http://127.0.0.1:8333,s3ForcePathStyle=true,checksumAlgorithm= >/dev/null
	in_cluster kubectl --namespace velero scale deployment/velero --replicas 0 >/dev/null
	mkdir -p "$state/plugins"
	ln -sf "$(command -v velero-plugin-for-aws)" "$state/plugins"
	KUBECONFIG=$cluster daemon velero server --features EnableCSI --plugin-dir "$state/plugins" --metrics-address 127.0.0.1:8085 \
		--item-operation-sync-frequency 2s
	velero_server=$!
	await says Available in_cluster velero backup-location get
}

stop_velero() {
	kill "$velero_server"
	wait "$velero_server" || true
}

# completes backup|restore NAME [FLAG]... fails with Velero's account unless it ends as Completed.
completes() {
	in_cluster velero "$1" create "${@:2}" >/dev/null
	local get=(in_cluster kubectl --namespace velero get "$1.velero.io/$2")
	await says Z "${get[@]}" --output 'jsonpath={.status.completionTimestamp}' &&
		says Completed "${get[@]}" --output 'jsonpath={.status.phase}' && return
	in_cluster velero "$1" describe "$2" --details
	return 1
}
