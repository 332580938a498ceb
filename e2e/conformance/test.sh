#!/usr/bin/env bash
# Gives the node a CSI driver and a tenant whose pods run, then compares the two. run.sh runs this on the node.
#
#   test.sh PROGRAMS CRDS [GINKGO_FLAG]...
set -euo pipefail
# shellcheck source=e2e/node/lib.sh
. e2e/node/lib.sh
# shellcheck source=e2e/node/tenant.sh
. e2e/node/tenant.sh
# shellcheck source=e2e/csi/driver.sh
. e2e/csi/driver.sh

# The node cannot pull, so the suite is told of local names, and a shell stands in for each image.
export PATH=$PATH:$1 KUBE_TEST_REPO=localhost/suite
suite.test -pod-images | xargs ctr images tag localhost/pause:node >/dev/null

start_driver "$2"
start_tenant
install_chart --set sync.toHost.persistentVolumes.enabled=true,sync.toHost.storageClasses.enabled=true,sync.toHost.volumeSnapshots.enabled=true \
	--set sync.fromHost.storageClasses.enabled=true,sync.fromHost.csiDrivers.enabled=true
daemon forwarder -host-kubeconfig "$KUBECONFIG" -tenant-kubeconfig "$state/tenant.kubeconfig" -node node -name dev -host-namespace team-a
await tenant get node/node storageclass/disks volumesnapshotclass/snapshots
say "the tenant has a node and the host's classes"

e2e/conformance/compare.sh "$1" "$NODE_DIR/logs" "$PWD/e2e/conformance/driver.yaml" "$KUBECONFIG" "$state/tenant.kubeconfig" "${@:3}"
say "ok: the tenant passes the specs that the host does"
