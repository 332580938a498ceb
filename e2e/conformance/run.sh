#!/usr/bin/env bash
# Builds Kubernetes' storage suite and runs it on a host and in a tenant. docs/conformance.md describes the variables.
#
#   run.sh [GINKGO_FLAG]...
set -euo pipefail
cd "$(dirname "$0")/../.."

programs=$PWD/bin/conformance
e2e/conformance/build.sh "$programs"

if [ -n "${HOST_KUBECONFIG:-}${TENANT_KUBECONFIG:-}" ]; then
	exec e2e/conformance/compare.sh "$programs" "$programs" "$(realpath "${DRIVER:?name the file that describes your driver}")" \
		"$(realpath "${HOST_KUBECONFIG:?}")" "$(realpath "${TENANT_KUBECONFIG:?}")" "$@"
fi

e2e/node/node.sh --check
make image IMAGE=localhost/volbridge:dev ARCHES="$(go env GOHOSTARCH)"
crds=$(e2e/csi/build.sh "$programs")
KUBE_BIN=$(e2e/tools/install.sh node)
HELM_BIN=$(e2e/tools/install.sh helm)
export KUBE_BIN HELM_BIN
exec e2e/node/node.sh e2e/conformance/test.sh "$programs" "$crds" "$@"
