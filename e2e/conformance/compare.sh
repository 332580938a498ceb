#!/usr/bin/env bash
# Runs the suite on a host and in a tenant, and compares the results.
#
#   compare.sh PROGRAMS RESULTS DRIVER_FILE HOST_KUBECONFIG TENANT_KUBECONFIG [GINKGO_FLAG]...
set -euo pipefail

programs=$1 results=$2 driver=$3
declare -A kubeconfigs=([host]=$4 [tenant]=$5)
# These need another node, a restart of the kubelet, a shell on the node, or more than a busybox in a pod.
skipped='\[Disruptive\]|\[Serial\]|subPath|volumeIO|stress|performance|mount options|unused volumes'

for side in host tenant; do
	echo "Running the suite: $side. Its output is in $results/$side.log"
	rm -f "$results/$side.json"
	# A spec may fail on both sides, so the comparison decides.
	"$programs/ginkgo" --procs 8 --no-color --silence-skips --focus External.Storage --skip "$skipped" --output-dir "$results" \
		--json-report "$side.json" "${@:6}" "$programs/suite.test" -- \
		-kubeconfig "${kubeconfigs[$side]}" -provider skeleton -storage.testdriver "$driver" >"$results/$side.log" 2>&1 || true
done
"$programs/compare" "$results/host.json" "$results/tenant.json"
