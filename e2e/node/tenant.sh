# shellcheck shell=bash
# shellcheck disable=SC2154 # lib.sh, which is sourced first, sets state.
# The tenant "dev": a control plane in a pod of the node's namespace team-a.

pki=$state/tenant-pki tenant_ip=10.252.0.100 datastore=/var/lib/tenant

host() { kubectl --namespace team-a "$@"; }
tenant() { kubectl --kubeconfig "$state/tenant.kubeconfig" --request-timeout 10s "$@"; }

# start_tenant [HELM_FLAG]...
start_tenant() {
	kubectl create namespace team-a >/dev/null
	make_credentials "$pki" "IP:$tenant_ip"
	write_kubeconfig "$pki" https://localhost:8443 >"$pki/kubeconfig"
	write_kubeconfig "$pki" https://$tenant_ip >"$state/tenant.kubeconfig"
	host create secret generic dev-pki --from-file "$pki" >/dev/null
	publish_kubeconfig
	install_tenant "$@"
}

install_tenant() {
	helm upgrade --install dev e2e/node/tenant --namespace team-a --wait --timeout 5m \
		--set "binaries=$KUBE_BIN,datastore=$datastore,clusterIP=$tenant_ip" "$@" >/dev/null
	await tenant get namespace default
}

publish_kubeconfig() {
	host create secret generic vc-dev --from-file config="$pki/kubeconfig" >/dev/null
}

# install_chart [HELM_FLAG]... starts volbridge from dist/image.tar. The server is given because the node has no DNS.
install_chart() {
	ctr images import dist/image.tar >/dev/null
	helm install volbridge charts/volbridge --namespace team-a --wait --timeout 5m \
		--set "virtualKubeconfig.secretName=vc-dev,virtualKubeconfig.server=https://$tenant_ip" "$@" >/dev/null
}

wipe_tenant() {
	tenant create configmap before-the-wipe >/dev/null
	host scale deployment/dev --replicas 0 >/dev/null
	host wait pod --selector release=dev --for delete --timeout 2m >/dev/null
	rm -r $datastore/etcd
	host scale deployment/dev --replicas 1 >/dev/null
	await says 'not found' tenant get configmap before-the-wipe
	await tenant get namespace default
}
