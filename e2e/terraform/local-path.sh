# shellcheck shell=bash
# local-path-provisioner as a process beside the node, with its helper pods on the kubelet.

local_disks=/var/lib/local-path

start_local_path() {
	kubectl create -f - >/dev/null <<-EOF
		{apiVersion: v1, kind: List, items: [
		 {apiVersion: v1, kind: Namespace, metadata: {name: local-path-storage}},
		 {apiVersion: v1, kind: ServiceAccount, metadata: {namespace: local-path-storage, name: helper}},
		 {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: local-path},
		  provisioner: rancher.io/local-path, volumeBindingMode: WaitForFirstConsumer}]}
	EOF
	# shellcheck disable=SC2016 # The helper pod expands it.
	kubectl --namespace local-path-storage create configmap local-path-config >/dev/null \
		--from-literal "config.json={\"nodePathMap\": [{\"node\": \"node\", \"paths\": [\"$local_disks\"]}]}" \
		--from-literal 'setup=mkdir -p "$VOL_DIR"' --from-literal 'teardown=rm -r "$VOL_DIR"' \
		--from-literal 'helperPod.yaml={apiVersion: v1, kind: Pod, metadata: {name: helper}, spec: {containers: [{name: helper-pod, image: "localhost/shell:node"}]}}'
	daemon local-path-provisioner start --kubeconfig "$KUBECONFIG" --service-account-name helper --helper-image localhost/shell:node --health-port 8081
}

count_local_disks() { echo "$(find $local_disks -mindepth 1 -maxdepth 1 | wc -l) directories"; }
