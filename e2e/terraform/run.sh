#!/usr/bin/env bash
# Builds and installs what test.sh needs, then runs it on the node. `make test-terraform` runs this after `make image`.
set -euo pipefail
cd "$(dirname "$0")/../.."

programs=$PWD/bin/terraform
go build -C e2e/terraform -ldflags '-s -w' -o "$programs/" tool
opentofu=$(e2e/tools/install.sh opentofu)
KUBE_BIN=$(e2e/tools/install.sh node)
HELM_BIN=$(e2e/tools/install.sh helm)
export KUBE_BIN HELM_BIN

exec e2e/node/node.sh e2e/terraform/test.sh "$programs:$opentofu" "$opentofu/../plugins"
