#!/usr/bin/env bash
# The first process of the node that node.sh makes. It starts the cluster, then runs its arguments.
set -euo pipefail
[ $$ = 1 ] || { echo "boot.sh changes mounts and the network, so only node.sh may run it" >&2 && exit 1; }
# shellcheck source=e2e/node/lib.sh
. "$(dirname "$0")/lib.sh"

runtime=$NODE_DIR/runtime pki=$state/pki pods=10.251.0.0/24 services=10.252.0.0/24

private_files() {
	mount --no-mtab -t tmpfs tmpfs /run
	mount --bind "$NODE_DIR" "$NODE_DIR"
	mount -o remount,bind,ro /
	mkdir -p "$state"/{lib,log,tmp,cni}
	mount --bind "$state/lib" /var/lib
	mount --bind "$state/log" /var/log
	# There is no cluster DNS, and pods must not be given this machine's.
	echo "nameserver 127.0.0.1" >"$state/resolv.conf"
}

private_cgroups() {
	local controllers dir
	mount -t sysfs -o ro sysfs /sys
	mount -t tmpfs tmpfs /sys/fs/cgroup
	while IFS=: read -r _ controllers _; do
		dir=${controllers#name=}
		dir=/sys/fs/cgroup/${dir:-unified}
		mkdir "$dir"
		case $controllers in
		'') mount -t cgroup2 cgroup2 "$dir" ;;
		name=*) mount -t cgroup -o "none,$controllers" cgroup "$dir" ;;
		*) mount -t cgroup -o "$controllers" cgroup "$dir" ;;
		esac
	done </proc/self/cgroup
}

# The kubelet insists on some kernel settings that no namespace covers. It is shown files that say what it wants.
shadow_kernel_settings() {
	local setting
	for setting in vm kernel fs; do
		mount --bind -o ro /proc/sys/$setting /proc/sys/$setting
	done
	for setting in vm/overcommit_memory:1 vm/panic_on_oom:0 kernel/panic:10 kernel/panic_on_oops:1 \
		kernel/keys/root_maxkeys:1000000 kernel/keys/root_maxbytes:25000000; do
		echo "${setting#*:}" >"/run/${setting##*/}"
		mount --bind "/run/${setting##*/}" "/proc/sys/${setting%:*}"
	done
}

private_network() {
	hostname node
	ip link set lo up
	ip link add name node up type bridge
	ip address add "$node_ip/24" dev node
	ip route add $services dev node
	echo 1 | tee /proc/sys/net/ipv4/ip_forward /proc/sys/net/bridge/bridge-nf-call-iptables >/dev/null
}

start_runtime() {
	cat >"$state/cni/pods.conflist" <<-EOF
		{"cniVersion": "1.0.0", "name": "pods", "plugins": [
		  {"type": "bridge", "isDefaultGateway": true, "hairpinMode": true, "ipam": {"type": "host-local", "subnet": "$pods"}}]}
	EOF
	cat >"$state/containerd.toml" <<-EOF
		version = 2
		disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs"]
		[plugins."io.containerd.grpc.v1.cri"]
		sandbox_image = "localhost/pause:node"
		restrict_oom_score_adj = true
		cni = {bin_dir = "$runtime/usr/lib/cni", conf_dir = "$state/cni"}
	EOF
	daemon containerd --config "$state/containerd.toml"
	local shell=$state/shell
	mkdir -p "$shell/bin"
	mkdir -m 1777 "$shell/tmp"
	cp "$(command -v busybox)" "$shell/bin"
	busybox --list | grep -vx busybox | xargs -I{} ln -sf busybox "$shell/bin/{}"
	await ctr version
	import_folder localhost/pause:node "$shell" '["sh", "-c", "trap exit TERM; sleep 86400 & wait"]'
	import_folder localhost/shell:node "$shell" '[]'
}

start_control_plane() {
	make_credentials "$pki" "IP:$node_ip,IP:${services%.*}.1"
	write_kubeconfig "$pki" https://127.0.0.1:6443 >"$KUBECONFIG"
	chmod 600 "$KUBECONFIG"
	daemon etcd --data-dir=/run/etcd --listen-client-urls=http://127.0.0.1:2379 --advertise-client-urls=http://127.0.0.1:2379 \
		--listen-peer-urls=http://127.0.0.1:2380
	daemon kube-apiserver --etcd-servers=http://127.0.0.1:2379 --advertise-address="$node_ip" --service-cluster-ip-range=$services \
		--allow-privileged --authorization-mode=RBAC --client-ca-file="$pki/ca.crt" --tls-cert-file="$pki/server.crt" --tls-private-key-file="$pki/server.key" \
		--service-account-issuer=node --service-account-key-file="$pki/token.key" --service-account-signing-key-file="$pki/token.key" \
		--kubelet-client-certificate="$pki/admin.crt" --kubelet-client-key="$pki/admin.key" --kubelet-preferred-address-types=InternalIP
	await kubectl get --raw /readyz
	local common=(--kubeconfig="$KUBECONFIG" --leader-elect=false --secure-port=0)
	daemon kube-scheduler "${common[@]}"
	daemon kube-controller-manager "${common[@]}" --root-ca-file="$pki/ca.crt" --service-account-private-key-file="$pki/token.key" \
		--flex-volume-plugin-dir=/var/lib/flexvolume
}

start_kubelet() {
	# Images are never collected, because none could be pulled again. A short sync period brings Secrets to pods soon.
	cat >"$state/kubelet.yaml" <<-EOF
		apiVersion: kubelet.config.k8s.io/v1beta1
		kind: KubeletConfiguration
		authentication: {x509: {clientCAFile: "$pki/ca.crt"}}
		cgroupDriver: cgroupfs
		containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
		evictionHard: {memory.available: 100Mi}
		failCgroupV1: false
		failSwapOn: false
		imageGCHighThresholdPercent: 100
		maxOpenFiles: $(ulimit -Hn)
		oomScoreAdj: 0
		protectKernelDefaults: true
		resolvConf: "$state/resolv.conf"
		syncFrequency: 5s
		volumePluginDir: /var/lib/flexvolume
	EOF
	daemon kubelet --config="$state/kubelet.yaml" --kubeconfig="$KUBECONFIG" --node-ip="$node_ip"
	daemon kube-proxy --kubeconfig="$KUBECONFIG" --cluster-cidr=$pods --conntrack-max-per-core=0 --oom-score-adj=0
	await kubectl wait node/node --for=condition=Ready
	await kubectl get serviceaccount/default configmap/kube-root-ca.crt
}

libraries=$runtime/usr/lib/$(uname -m)-linux-gnu
export PATH=$KUBE_BIN:$HELM_BIN:$runtime/usr/sbin:$runtime/usr/bin:$runtime/bin:$PATH
export LD_LIBRARY_PATH=$libraries XTABLES_LIBDIR=$libraries/xtables
export HOME=$state TMPDIR=$state/tmp KUBECONFIG=$state/kubeconfig CONTAINERD_NAMESPACE=k8s.io

private_files
private_cgroups
shadow_kernel_settings
mount --make-rshared /
private_network
start_runtime
start_control_plane
start_kubelet
say "the node is ready; its logs are in $NODE_DIR/logs"

"$@" || {
	kubectl get pods,events --all-namespaces 2>&1 | tail -n 40
	cp -rL /var/log/pods "$NODE_DIR/logs"
	exit 1
}
