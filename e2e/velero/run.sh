#!/usr/bin/env bash
# Builds and installs what test.sh needs, then runs it on the node. `make test-velero` runs this after `make image`.
set -euo pipefail
cd "$(dirname "$0")/../.."

programs=$PWD/bin/velero
go build -C e2e/velero -ldflags '-s -w' -o "$programs/" tool
crds=$(e2e/csi/build.sh "$programs")
seaweedfs=$(e2e/tools/install.sh seaweedfs)
KUBE_BIN=$(e2e/tools/install.sh node)
HELM_BIN=$(e2e/tools/install.sh helm)
export KUBE_BIN HELM_BIN

exec e2e/node/node.sh e2e/velero/test.sh "$programs:$seaweedfs" "$crds"
