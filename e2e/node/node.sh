#!/usr/bin/env bash
# Runs a command beside a one-node cluster with a real kubelet and containerd, then removes the cluster.
#
#   node.sh COMMAND [ARGUMENT]...
#   node.sh --check                 says why this machine cannot, if so
#
# The cluster has its own network, mounts and processes, and no way out to this machine's network. It writes
# only under $NODE_DIR, where its logs stay. KUBE_BIN and HELM_BIN come from e2e/tools/install.sh.
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
export NODE_DIR=${NODE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/volbridge/node}
packages=(containerd runc containernetworking-plugins busybox-static iptables)

fail() {
	echo "node.sh: $*" >&2
	exit 1
}

check() {
	[ "$(uname -s)" = Linux ] || fail "the node needs Linux"
	[ "$(id -u)" = 0 ] || fail "the node needs root"
	for program in apt-get dpkg unshare flock ip openssl; do
		command -v $program >/dev/null || fail "the node needs $program"
	done
	apt-cache show "${packages[@]}" >/dev/null 2>&1 || fail "the node needs apt's package lists: run apt-get update"
	unshare --net --mount --pid --cgroup --fork ip link add probe type bridge 2>/dev/null ||
		fail "the node needs to make namespaces and a bridge, which this machine refuses"
	[ -w /sys/fs/cgroup/memory/cgroup.procs ] || fail "the node needs cgroup v1, and to write to it"
}

# Nothing is installed: a containerd package would start a service.
unpack_runtime() {
	local root=$NODE_DIR/runtime missing
	[ ! -e "$root/.complete" ] || return 0
	rm -rf "$root"
	mkdir -p "$root/debs"
	mapfile -t missing < <(apt-get install --simulate --no-install-recommends "${packages[@]}" | awk '$1 == "Inst" { print $2 }')
	(cd "$root/debs" && printf '%s\n' "${packages[@]}" "${missing[@]}" | sort -u | xargs apt-get -qq -o APT::Sandbox::User=root download)
	for deb in "$root"/debs/*.deb; do
		dpkg --extract "$deb" "$root"
	done
	for tool in ip{,6}tables{,-save,-restore}; do
		ln -sf xtables-nft-multi "$root/usr/sbin/$tool"
	done
	rm -r "$root/debs"
	touch "$root/.complete"
}

# The node gets a group of its own in each hierarchy, below ours so that our limits hold, and sees it as the root.
make_cgroups() {
	local controllers path group
	while IFS=: read -r _ controllers path; do
		controllers=${controllers#name=}
		group=/sys/fs/cgroup/${controllers:-unified}${path%/}/volbridge-node-$$
		mkdir "$group"
		cgroups+=("$group")
		if [ "$controllers" = cpuset ]; then
			cat "$group/../cpuset.cpus" >"$group/cpuset.cpus"
			cat "$group/../cpuset.mems" >"$group/cpuset.mems"
		fi
		# On a busy machine a group gets the CPU time of one process, and the node has about sixteen.
		[ ! -e "$group/cpu.shares" ] || echo $((16 * 1024)) >"$group/cpu.shares"
	done </proc/self/cgroup
}

# When the node's first process ends, the kernel ends all others and drops their mounts.
clean_up() {
	set +e
	if [ -n "$node" ]; then
		kill -KILL "$node"
		wait "$node"
	fi 2>/dev/null
	for group in "${cgroups[@]}"; do
		for _ in {1..100}; do
			find "$group" -depth -type d -exec rmdir {} + 2>/dev/null && break
			sleep 0.2
		done
	done
	rm -rf --one-file-system "$NODE_DIR/state"
}

[ $# -gt 0 ] || fail "usage: node.sh COMMAND [ARGUMENT]... | --check"
check
[ "$1" != --check ] || exit 0
: "${KUBE_BIN:?}" "${HELM_BIN:?}"

mkdir -p "$NODE_DIR"
exec 9>"$NODE_DIR/lock"
flock --nonblock 9 || fail "another node runs in $NODE_DIR"
unpack_runtime
rm -rf --one-file-system "$NODE_DIR/state" "$NODE_DIR/logs"
mkdir "$NODE_DIR/state" "$NODE_DIR/logs"

cgroups=() node=
trap clean_up EXIT
trap 'exit 130' INT TERM HUP
make_cgroups
(
	for group in "${cgroups[@]}"; do
		echo $BASHPID >"$group/cgroup.procs"
	done
	exec env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin NODE_DIR="$NODE_DIR" KUBE_BIN="$KUBE_BIN" HELM_BIN="$HELM_BIN" \
		unshare --net --mount --pid --uts --ipc --cgroup --fork --kill-child --mount-proc "$here/boot.sh" "$@" 9>&-
) <&0 &
node=$!
status=0
wait $node || status=$?
node=
exit $status
