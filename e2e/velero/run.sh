#!/usr/bin/env bash
# Builds and installs what test.sh needs, then runs it on the node. `make test-velero` runs this after `make image`.
set -euo pipefail
cd "$(dirname "$0")/../.."

programs=$PWD/bin/velero
go build -C e2e/velero -ldflags '-s -w' -o "$programs/" tool
snapshot_client=$(go list -C e2e/velero -m -f '{{.Dir}}' github.com/kubernetes-csi/external-snapshotter/client/v8)
seaweedfs=$(e2e/tools/install.sh seaweedfs)
KUBE_BIN=$(e2e/tools/install.sh node)
HELM_BIN=$(e2e/tools/install.sh helm)
export KUBE_BIN HELM_BIN

exec e2e/node/node.sh e2e/velero/test.sh "$programs:$seaweedfs" "$snapshot_client/config/crd"
