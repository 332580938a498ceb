#!/usr/bin/env bash
# The image, the chart and the sidecar, on a real kubelet. `make test-node` runs it.
set -euo pipefail
# shellcheck source=e2e/node/lib.sh
. e2e/node/lib.sh

volbridge=dist/linux-$(dpkg --print-architecture)/volbridge
pki=$state/tenant-pki tenant_ip=10.252.0.100 datastore=/var/lib/tenant
words="written before the loss"

host() { kubectl --namespace team-a "$@"; }
tenant() { kubectl --kubeconfig "$state/tenant.kubeconfig" --request-timeout 10s "$@"; }

# says PHRASE COMMAND... passes if the command's output has the phrase.
says() {
	local output
	output=$("${@:2}" 2>&1) || true
	[[ $output == *"$1"* ]] || { printf 'want "%s" from "%s", got:\n%s\n' "$1" "${*:2}" "$output" >&2 && return 1; }
}

install_tenant() {
	helm upgrade --install dev e2e/node/tenant --namespace team-a --wait --timeout 5m \
		--set "binaries=$KUBE_BIN,datastore=$datastore,clusterIP=$tenant_ip" "$@" >/dev/null
	await tenant get namespace default
}

publish_kubeconfig() {
	host create secret generic vc-dev --from-file config="$pki/kubeconfig" >/dev/null
}

make_disks() {
	kubectl create -f - >/dev/null <<-EOF
		{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disks}, provisioner: kubernetes.io/no-provisioner}
	EOF
	for disk in one two; do
		kubectl create -f - >/dev/null <<-EOF
			{apiVersion: v1, kind: PersistentVolume, metadata: {name: $disk}, spec: {storageClassName: disks,
			 capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /var/lib/disks/$disk, type: DirectoryOrCreate}}}
		EOF
	done
}

await_bound() {
	await says Bound tenant get persistentvolumeclaim "$1" --output 'jsonpath={.status.phase}'
}

bind_claim() {
	tenant create -f - >/dev/null <<-EOF
		{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: $1},
		 spec: {storageClassName: disks, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
	EOF
	await_bound "$1"
}

# run_pod NAME SCRIPT does what a pod syncer would: it mounts the tenant's claim by its name on the host.
run_pod() {
	host create -f - >/dev/null <<-EOF
		{apiVersion: v1, kind: Pod, metadata: {name: $1}, spec: {restartPolicy: Never,
		 volumes: [{name: data, persistentVolumeClaim: {claimName: data-x-default-x-dev}}],
		 containers: [{name: main, image: "localhost/shell:node", command: [sh, -c, "$2"], volumeMounts: [{name: data, mountPath: /data}]}]}}
	EOF
	await says Succeeded host get pod "$1" --output 'jsonpath={.status.phase}'
	host logs "$1"
}

wipe_tenant() {
	host scale deployment/dev --replicas 0 >/dev/null
	host wait pod --selector release=dev --for delete --timeout 2m >/dev/null
	rm -r $datastore/etcd
	host scale deployment/dev --replicas 1 >/dev/null
	await says 'not found' tenant get persistentvolumeclaim data
	await tenant get namespace default
}

ctr images import dist/image.tar >/dev/null
kubectl create namespace team-a >/dev/null
make_disks
make_credentials "$pki" "IP:$tenant_ip"
write_kubeconfig "$pki" https://localhost:8443 >"$pki/kubeconfig"
write_kubeconfig "$pki" https://$tenant_ip >"$state/tenant.kubeconfig"
host create secret generic dev-pki --from-file "$pki" >/dev/null
install_tenant
publish_kubeconfig
say "the tenant runs in a pod"

# The server is given because the node has no DNS.
helm install volbridge charts/volbridge --namespace team-a --wait --timeout 5m \
	--set "virtualKubeconfig.secretName=vc-dev,virtualKubeconfig.server=https://$tenant_ip,replicas=2" >/dev/null
bind_claim data
run_pod writer "echo $words >/data/file"
say "ok: the chart binds a claim, and a pod writes to it"

wipe_tenant
host exec deployment/volbridge -- volbridge recover --yes
await_bound data
says "$words" run_pod reader "cat /data/file"
say "ok: after the tenant's datastore is wiped, recover brings back the claim and its file"

helm uninstall volbridge --namespace team-a --wait --cascade foreground >/dev/null
"$volbridge" release --yes --name dev --host-namespace team-a --virtual-kubeconfig "$state/tenant.kubeconfig"
says "No resources found" tenant get validatingadmissionpolicies,mutatingwebhookconfigurations
says "$words" run_pod second-reader "cat /data/file"
say "ok: uninstalling and release delete no data, and leave no admission object"

# As in a new vCluster, the Secret comes only after the pod has started.
host delete secret vc-dev >/dev/null
"$volbridge" inject - --for vcluster@0.36 </dev/null >"$state/injected.yaml"
install_tenant --values "$state/injected.yaml"
await says "the tenant's kubeconfig" host logs deployment/dev --container volbridge
publish_kubeconfig
bind_claim more
await says volbridge.io/sync tenant get persistentvolumeclaim data --output 'jsonpath={.metadata.finalizers}'
await says '"vcluster.loft.sh/controlled-by": "volbridge"' tenant create --dry-run=server --output json -f e2e/node/volume.yaml
says "restarts: 0 0" host get pods --selector release=dev --output 'jsonpath=restarts: {..restartCount}'
say "ok: the injected sidecar waits for its Secret, takes the claims over, and labels volumes at admission"
