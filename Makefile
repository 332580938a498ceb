# docs/contributing/lab.md describes these targets and their variables.

PACKAGES ?= ./...
TESTFLAGS ?=
export RACE ?= false

# Everything is built as the shipped binary is, so that Kubernetes' libraries are compiled once. .ci/run does the same.
export CGO_ENABLED = 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

# docs/contributing/releasing.md describes these.
VERSION ?= $(shell git describe --tags --match 'v*' --dirty 2>/dev/null || echo v0.0.0-dev)
IMAGE ?= localhost/volbridge:dev
ARCHES ?= amd64 arm64
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64

# The assignment stands alone so that a failed install stops the recipe.
with_kubernetes = KUBE_BIN=$$(e2e/tools/install.sh kubernetes) && export KUBE_BIN &&
with_old_kubernetes = OLD_KUBE_BIN=$$(KUBE_BIN=$$OLD_KUBE_BIN KUBE_VERSION=1.25.3 e2e/tools/install.sh kubernetes) && export OLD_KUBE_BIN &&
with_prometheus = PROMETHEUS_BIN=$$(e2e/tools/install.sh prometheus) && export PROMETHEUS_BIN &&
with_helm = HELM_BIN=$$(e2e/tools/install.sh helm) && export HELM_BIN &&

.PHONY: build test test-long test-newest lint demo playground soak bench

build:
	go build -o bin/volbridge ./cmd/volbridge

# -count=1, because Go's test cache cannot see the binaries that the lab runs.
# -parallel, because e2e tests mostly wait. Each one more costs the CPU of an idle control plane.
# -timeout is for a hang alone: each wait has its own limit, and a crowded machine takes twice the usual time.
# -vet=off, because `make lint` runs all of vet.
go_test = go test -count=1 -parallel=6 -timeout=30m -vet=off
module = github.com/volbridge/volbridge
packages = $(or $(shell go list $(PACKAGES)),$(error $(PACKAGES) names no package))
# RACE=true gives the race detector to the binary that the e2e package tests, and to the packages that start goroutines.
# The engine's model runs one worker at a time, so there it would find nothing, and take 25 times as long.
raced = $(if $(filter true,$(RACE)),$(filter-out %/engine,$(filter $(module)/cmd/% $(module)/syncer%,$(packages))))
test_packages = $(if $(1),$(2) -skip '^TestLong_' $(1) $(TESTFLAGS),@:)

# The halves run at once, so that one uses the CPU while the other waits.
.PHONY: test-with-race test-without-race
test:
	@$(with_kubernetes) $(with_helm) $(with_prometheus) $(MAKE) --no-print-directory --keep-going -j2 test-without-race test-with-race

test-with-race:
	$(call test_packages,$(raced),CGO_ENABLED=1 $(go_test) -race)

# The e2e package takes longest, so it starts first.
test-without-race:
	$(call test_packages,$(filter $(module)/e2e,$(packages)) $(filter-out $(module)/e2e $(raced),$(packages)),$(go_test))

test-long:
	$(with_kubernetes) $(with_old_kubernetes) $(go_test) -run '^TestLong_' ./e2e ./e2e/internal/lab $(TESTFLAGS)

# The e2e tests, the long ones too, on the newest Kubernetes that we support. conda-forge does not have that.
test-newest:
	KUBE_BIN=$$(e2e/conformance/servers.sh) && export KUBE_BIN && $(MAKE) test test-long PACKAGES=./e2e

# The image is an OCI archive, and goes to a registry only with `make push`.
.PHONY: image push dist test-node test-velero test-terraform conformance always
image push: $(ARCHES:%=dist/linux-%/volbridge)
	go run ./e2e/tools/image -name '$(IMAGE)' -version '$(VERSION)' -output dist/image.tar $(if $(filter push,$@),-push) \
		$(foreach arch,$(ARCHES),$(arch)=dist/linux-$(arch)/volbridge)

dist: $(PLATFORMS:%=dist/%/volbridge)
	rm -f dist/volbridge-*gz
	for platform in $(PLATFORMS); do \
		cp LICENSE NOTICE dist/$$platform && \
		tar -czf 'dist/volbridge-$(VERSION)'-$$platform.tar.gz -C dist/$$platform volbridge LICENSE NOTICE || exit; \
	done
	$(with_helm) "$$HELM_BIN/helm" package charts/volbridge --destination dist --version '$(VERSION:v%=%)' --app-version '$(VERSION)'
	cd dist && $$(command -v sha256sum || echo shasum -a 256) volbridge-*gz >SHA256SUMS

# The tag leaves out a call by reflection, which would make the linker keep every unused method.
dist/%/volbridge: always
	GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) \
		go build -tags validator_novalidatefn -ldflags '-s -w -X main.version=$(VERSION)' -o $@ ./cmd/volbridge

# It needs root: docs/contributing/lab.md says what it does with it.
test-node:
	e2e/node/node.sh --check
	$(MAKE) image IMAGE=localhost/volbridge:dev ARCHES=$$(go env GOHOSTARCH)
	KUBE_BIN=$$(e2e/tools/install.sh node) && export KUBE_BIN && $(with_helm) e2e/node/node.sh e2e/node/test.sh

# It needs root, as test-node does. docs/contributing/testing.md says what it tests.
test-velero:
	e2e/node/node.sh --check
	$(MAKE) image IMAGE=localhost/volbridge:dev ARCHES=$$(go env GOHOSTARCH)
	e2e/velero/run.sh

# It needs root too.
test-terraform:
	e2e/node/node.sh --check
	$(MAKE) image IMAGE=localhost/volbridge:dev ARCHES=$$(go env GOHOSTARCH)
	e2e/terraform/run.sh

# docs/conformance.md describes it and its variables.
conformance:
	e2e/conformance/run.sh $(TESTFLAGS)

# The third package of e2e/conformance only imports Kubernetes' suite, which takes minutes to compile.
lint:
	go vet ./...
	linter=$$(e2e/tools/install.sh golangci-lint)/golangci-lint && "$$linter" run ./... && \
		(cd e2e/csi && "$$linter" run ./...) && (cd e2e/conformance && "$$linter" run ./compare ./forwarder)

demo playground: build
	go build -o bin/$@ ./e2e/$@
	@$(with_kubernetes) exec bin/$@ -volbridge bin/volbridge

soak: build
	go build -o bin/$@ ./e2e/$@
	@$(with_kubernetes) exec bin/$@ -volbridge bin/volbridge $(DURATION:%=-duration=%) $(SEED:%=-seed=%) $(BINDER:%=-binder=%) $(FAULTS:%=-faults=%)

# It measures the binary that is shipped.
bench: dist/linux-$(shell go env GOHOSTARCH)/volbridge
	go build -o bin/$@ ./e2e/$@
	@$(with_kubernetes) exec bin/$@ -volbridge $< $(ROUNDS:%=-rounds=%) $(BASELINE:%=-baseline=%) $(CLAIMS:%=-claims=%) \
		$(GROWTH:%=-growth=%) $(FLEET:%=-fleet=%) $(CONTROLLER:%=-controller=%) $(MOVE:%=-move=%)
