#!/usr/bin/env bash
# build.sh FOLDER builds the driver and its sidecars into a folder, and prints the folder of the snapshot CRDs.
set -euo pipefail
cd "$(dirname "$0")"

go build -ldflags '-s -w' -o "$1/" tool
go list -m -f '{{.Dir}}/config/crd' github.com/kubernetes-csi/external-snapshotter/client/v8
