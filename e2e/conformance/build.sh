#!/usr/bin/env bash
# build.sh FOLDER builds Kubernetes' storage suite, and the programs that run it, into a folder.
set -euo pipefail
cd "$(dirname "$0")"

go build -ldflags '-s -w' -o "$1/" ./compare ./forwarder github.com/onsi/ginkgo/v2/ginkgo
go test -c -vet=off -ldflags '-s -w' -o "$1/" ./suite
