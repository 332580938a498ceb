#!/usr/bin/env bash
# Builds the servers of this module's Kubernetes, and prints a folder that serves as KUBE_BIN.
set -euo pipefail
cd "$(dirname "$0")"

version=$(go list -m -f '{{.Version}}' k8s.io/kubernetes)
minor=$(cut -d. -f2 <<<"$version")
servers=$(realpath ../..)/bin/kubernetes-$version
# A server takes its release from these, and turns its features on by it.
stamp=k8s.io/component-base/version
go build -ldflags "-s -w -X $stamp.gitVersion=$version -X $stamp.gitMajor=1 -X $stamp.gitMinor=$minor" -o "$servers/" \
	k8s.io/kubernetes/cmd/{kube-apiserver,kube-controller-manager,kube-scheduler}
ln -sf "$(KUBE_BIN='' ../tools/install.sh kubernetes)"/{etcd,kubectl} "$servers"
echo "$servers"
