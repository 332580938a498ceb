# docs/lab.md describes these targets and their variables.

PACKAGES ?= ./...
TESTFLAGS ?=

# The assignment stands alone so that a failed install stops the recipe.
with_kubernetes = KUBE_BIN=$$(e2e/tools/install.sh kubernetes) && export KUBE_BIN &&
with_old_kubernetes = OLD_KUBE_BIN=$$(KUBE_BIN=$$OLD_KUBE_BIN KUBE_VERSION=1.25.3 e2e/tools/install.sh kubernetes) && export OLD_KUBE_BIN &&

.PHONY: build test lint demo playground

build:
	go build -o bin/volbridge ./cmd/volbridge

# -count=1, because Go's test cache cannot see the binaries that the lab runs.
# -parallel, because e2e tests mostly wait.
test:
	$(with_kubernetes) $(with_old_kubernetes) go test -race -count=1 -parallel=8 -timeout=20m $(PACKAGES) $(TESTFLAGS)

lint:
	go vet ./...
	dir=$$(e2e/tools/install.sh golangci-lint) && "$$dir/golangci-lint" run ./...

demo playground: build
	go build -o bin/$@ ./e2e/$@
	@$(with_kubernetes) exec bin/$@ -volbridge bin/volbridge
