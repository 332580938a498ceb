#!/bin/sh
# Prints the folder that holds a tool, after installing it into the user's cache if need be.
#
#   install.sh kubernetes       etcd, kube-apiserver, kube-controller-manager, kube-scheduler and kubectl
#   install.sh node             kubelet, kube-proxy and the above
#   install.sh helm
#   install.sh helm3, helm4     a fixed release of each, for the tests that compare with both
#   install.sh golangci-lint
#   install.sh prometheus       prometheus and promtool
#   install.sh seaweedfs        weed, an object store
#   install.sh opentofu         tofu, with the Kubernetes provider in ../plugins
#
# docs/contributing/lab.md lists the variables.
set -eu

kube_version=${KUBE_VERSION:-1.34.3}
etcd_version=3.5.21 # For downloads; conda-forge gives its newest.
lint_version=2.12.2
seaweedfs_version=4.18
prometheus_version=2.42.0 # For downloads; apt gives its own.
opentofu_version=1.11.5
provider_version=3.1.0
helm3_version=3.19.0
helm4_version=4.2.0
helm_version=${HELM_VERSION:-$helm3_version}
kube_releases=${KUBE_RELEASES:-https://dl.k8s.io/release}
etcd_releases=${ETCD_RELEASES:-https://github.com/etcd-io/etcd/releases/download}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/volbridge

fail() {
	echo "install.sh: $*" >&2
	exit 1
}

# conda_install PREFIX PACKAGE... fails if no installer is there, or none has the packages.
conda_install() {
	conda_prefix=$1
	shift
	for installer in micromamba mamba conda; do
		command -v "$installer" >/dev/null || continue
		"$installer" create --yes --quiet --prefix "$conda_prefix" --override-channels --channel conda-forge "$@" && return
		rm -rf "$conda_prefix"
	done
	return 1
}

fetch() {
	curl --fail --silent --show-error --location --retry 3 "$@"
}

# fetch_checked URL FILE SHA256
fetch_checked() {
	fetch --output "$2" "$1" || fail "cannot download $1"
	actual=$(sha256sum <"$2")
	[ "${actual%% *}" = "$3" ] || fail "$1 does not match its published SHA-256 sum"
}

# download_kubernetes DIR [MORE_BINARIES]
download_kubernetes() {
	[ "$(uname -s)" = Linux ] ||
		fail "kube-apiserver is released for Linux only: install micromamba, or set KUBE_BIN"
	case $(uname -m) in
	x86_64) arch=amd64 ;;
	aarch64) arch=arm64 ;;
	*) arch=$(uname -m) ;;
	esac
	mkdir -p "$1"

	for binary in kube-apiserver kube-controller-manager kube-scheduler kubectl ${2:-}; do
		url=$kube_releases/v$kube_version/bin/linux/$arch/$binary
		sum=$(fetch "$url.sha256") || fail "cannot download $url.sha256"
		fetch_checked "$url" "$1/$binary" "${sum%% *}"
		chmod +x "$1/$binary"
	done

	release=etcd-v$etcd_version-linux-$arch
	url=$etcd_releases/v$etcd_version
	sums=$(fetch "$url/SHA256SUMS") || fail "cannot download $url/SHA256SUMS"
	sum=$(echo "$sums" | awk -v archive="$release.tar.gz" '$2 == archive { print $1 }')
	fetch_checked "$url/$release.tar.gz" "$1/etcd.tar.gz" "$sum"
	tar -xzf "$1/etcd.tar.gz" -C "$1" --no-same-owner --strip-components=1 "$release/etcd"
	rm "$1/etcd.tar.gz"
}

install_kubernetes() {
	conda_install "$1" "kubernetes-server=$kube_version" "kubernetes-client=$kube_version" etcd ||
		download_kubernetes "$1/bin"
}

install_node() {
	conda_install "$1" "kubernetes-server=$kube_version" "kubernetes-node=$kube_version" "kubernetes-client=$kube_version" etcd ||
		download_kubernetes "$1/bin" "kubelet kube-proxy"
}

install_helm() {
	conda_install "$1" "kubernetes-helm=$helm_version" ||
		GOBIN=$1/bin go install "helm.sh/helm/v${helm_version%%.*}/cmd/helm@v$helm_version"
}

install_linter() {
	conda_install "$1" "golangci-lint=$lint_version" ||
		GOBIN=$1/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$lint_version"
}

# unpack_debian PREFIX PACKAGE... installs nothing and needs no root. It leaves out a package that this release lacks.
unpack_debian() (
	command -v apt-get >/dev/null && mkdir -p "$1/apt/lists/partial" && cd "$1/apt" || exit
	shift
	apt_get() { apt-get -qq -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" -o APT::Sandbox::User="$(id -un)" "$@"; }
	apt_get update || exit
	for package; do
		apt_get download "$package" 2>/dev/null && dpkg --extract "$package"_*.deb .
	done
	mv usr/bin ../bin && cd .. && rm -r apt
)

# conda-forge's Prometheus has no promtool.
install_prometheus() {
	unpack_debian "$1" prometheus promtool && [ -x "$1/bin/promtool" ] && return
	release=prometheus-$prometheus_version.$(go env GOHOSTOS)-$(go env GOHOSTARCH)
	url=https://github.com/prometheus/prometheus/releases/download/v$prometheus_version
	sums=$(fetch "$url/sha256sums.txt") || fail "cannot download $url/sha256sums.txt"
	mkdir -p "$1/bin"
	fetch_checked "$url/$release.tar.gz" "$1/archive" "$(echo "$sums" | awk -v archive="$release.tar.gz" '$2 == archive { print $1 }')"
	tar -xzf "$1/archive" -C "$1/bin" --no-same-owner --strip-components=1 "$release/prometheus" "$release/promtool"
	rm "$1/archive"
}

install_seaweedfs() {
	conda_install "$1" "seaweedfs=$seaweedfs_version" ||
		fail "seaweedfs comes from conda-forge only: install micromamba, mamba or conda"
}

install_opentofu() {
	conda_install "$1" "opentofu=$opentofu_version" "terraform-provider-kubernetes=$provider_version" ||
		fail "OpenTofu and its provider come from conda-forge only: install micromamba, mamba or conda"
}

# cached NAME INSTALLER. A conda prefix cannot be moved into place, so a mark tells a whole one from an interrupted one.
cached() {
	prefix=$cache/$1
	if [ ! -e "$prefix/.complete" ]; then
		echo "Installing $1 into $cache" >&2
		rm -rf "$prefix"
		mkdir -p "$cache"
		trap 'rm -rf "$prefix"' EXIT
		"$2" "$prefix" >&2
		trap - EXIT
		: >"$prefix/.complete"
	fi
	echo "$prefix/bin"
}

given_kubernetes() {
	for binary in etcd kube-apiserver kube-controller-manager; do
		[ -x "$KUBE_BIN/$binary" ] || fail "KUBE_BIN is $KUBE_BIN, which has no $binary"
	done
	# Absolute, because each test runs in its own package's folder.
	CDPATH='' cd "$KUBE_BIN"
	pwd
}

case ${1:-} in
kubernetes)
	if [ -n "${KUBE_BIN:-}" ]; then
		given_kubernetes
	else
		cached "kubernetes-$kube_version" install_kubernetes
	fi
	;;
node)
	if [ -x "${KUBE_BIN:-/nowhere}/kubelet" ]; then
		given_kubernetes
	else
		cached "node-$kube_version" install_node
	fi
	;;
helm)
	if [ -n "${HELM_BIN:-}" ]; then
		[ -x "$HELM_BIN/helm" ] || fail "HELM_BIN is $HELM_BIN, which has no helm"
		CDPATH='' cd "$HELM_BIN" && pwd
	else
		cached "helm-$helm_version" install_helm
	fi
	;;
helm3) helm_version=$helm3_version && cached "helm-$helm_version" install_helm ;;
helm4) helm_version=$helm4_version && cached "helm-$helm_version" install_helm ;;
golangci-lint) cached "golangci-lint-$lint_version" install_linter ;;
prometheus) cached prometheus install_prometheus ;;
seaweedfs) cached "seaweedfs-$seaweedfs_version" install_seaweedfs ;;
opentofu) cached "opentofu-$opentofu_version-$provider_version" install_opentofu ;;
*) fail "usage: install.sh kubernetes | node | helm | helm3 | helm4 | golangci-lint | prometheus | seaweedfs | opentofu" ;;
esac
