#!/usr/bin/env bash
# The image, the chart and the sidecar, on a real kubelet. `make test-node` runs it.
set -euo pipefail
# shellcheck source=e2e/node/lib.sh
. e2e/node/lib.sh
# shellcheck source=e2e/node/tenant.sh
. e2e/node/tenant.sh

volbridge=dist/linux-$(dpkg --print-architecture)/volbridge
words="written before the loss"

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

# with_data SCRIPT does what a pod syncer would: it mounts the tenant's claim by its name on the host.
with_data() { run_pod team-a data-x-default-x-dev "$1"; }

from_host() { "$volbridge" "$@" --host-namespace team-a; }

make_disks
start_tenant
say "the tenant runs in a pod"

install_chart --set replicas=2
bind_claim data
with_data "echo $words >/data/file"
say "ok: the chart binds a claim, and a pod writes to it"

says Settled from_host status --wait
says running "$volbridge" tenants
say "ok: with only the host's kubeconfig, commands find the chart's tenant"

wipe_tenant
host exec deployment/volbridge -- volbridge recover --yes
await_bound data
says "$words" with_data "cat /data/file"
say "ok: after the tenant's datastore is wiped, recover brings back the claim and its file"

helm uninstall volbridge --namespace team-a --wait --cascade foreground >/dev/null
from_host release --yes
says "No resources found" tenant get validatingadmissionpolicies,mutatingwebhookconfigurations
says "$words" with_data "cat /data/file"
say "ok: uninstalling and release delete no data, and leave no admission object"

# As in a new vCluster, the Secret comes only after the pod has started.
host delete secret vc-dev >/dev/null
"$volbridge" inject - --for vcluster@0.36 </dev/null >"$state/injected.yaml"
install_tenant --values "$state/injected.yaml"
await says "cluster's kubeconfig" host logs deployment/dev --container volbridge
publish_kubeconfig
bind_claim more
await says volbridge.io/sync tenant get persistentvolumeclaim data --output 'jsonpath={.metadata.finalizers}'
await says '"vcluster.loft.sh/controlled-by": "volbridge"' tenant create --dry-run=server --output json -f e2e/node/volume.yaml
says "restarts: 0 0" host get pods --selector release=dev --output 'jsonpath=restarts: {..restartCount}'
say "ok: the injected sidecar waits for its Secret, takes the claims over, and labels volumes at admission"

# The Secret's server is localhost:8443, which only a port-forward reaches.
says Settled from_host status --wait
says Settled from_host explain pvc/more
say "ok: commands find the sidecar's tenant, through a port-forward"

on_host() { kubectl --namespace volbridge-system "$@"; }
is_held() { says inCustody kubectl get persistentvolume "$1" --output 'jsonpath={.metadata.annotations}'; }

helm install volbridge charts/volbridge --namespace volbridge-system --create-namespace --wait --timeout 5m --set host.enabled=true,replicas=2 >/dev/null
await is_held one
await is_held two
kubectl delete namespace team-a --timeout 3m >/dev/null
rm -r $datastore/etcd
says departed "$volbridge" tenants
start_tenant --values "$state/injected.yaml"
from_host recover --yes
await_bound data
says "$words" with_data "cat /data/file"
says "restarts: 0 0" on_host get pods --output 'jsonpath=restarts: {..restartCount}'
say "ok: with the chart's host controller, a deleted host namespace costs no data, and recover brings back the claim"

helm uninstall volbridge --namespace volbridge-system --wait --cascade foreground >/dev/null
await "$volbridge" host release --yes
tenant delete persistentvolumeclaim more --timeout 2m >/dev/null
say "ok: after the host controller is uninstalled and has released the disks, a claim can be deleted"
