# make                  builds bin/richex
# make lasso            runs configs/lasso.yaml into results/lasso; likewise for every config
# make reproduce        runs them all, writes results/index.html and checks the claims; SEED=2 takes another seed
# make test             runs the tests; test-kernels, test-arm64 and test-slurm run those that need more
# make bench            times richex beside NumPy, JAX and Numba; see docs/performance.md
# make lint, generate, figures, dist

BINARY      := bin/richex
EXPERIMENTS := $(basename $(notdir $(wildcard configs/*.yaml)))
RESULTS     := results$(if $(SEED),/seed-$(SEED))
PYTHON      ?= python3
LINTER      := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
VERSION     ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS   ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64

export CGO_ENABLED := 0

.PHONY: all reproduce figures test test-kernels test-arm64 test-slurm bench lint generate dist clean always $(EXPERIMENTS)

all: $(BINARY)

# Go knows what changed. The binary's date moves only if its bytes do.
$(BINARY): always
	@go build -trimpath -buildvcs=false -o $@.new ./cmd/richex
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(EXPERIMENTS): %: $(RESULTS)/.%.done

# An interrupted run also writes a summary, so a stamp marks those that finished.
$(RESULTS)/.%.done: configs/%.yaml $(BINARY) $(RESULTS)/%/summary.json
	$(BINARY) run $< --out $(RESULTS)/$* $(if $(SEED),--set seed=$(SEED)) $(RUNFLAGS)
	@touch $@

$(EXPERIMENTS:%=$(RESULTS)/%/summary.json):

reproduce: RUNFLAGS := --quiet
reproduce: $(EXPERIMENTS)
	$(BINARY) page $(EXPERIMENTS:%=$(RESULTS)/%) --outline configs/page/talk.yaml
	$(BINARY) check $(EXPERIMENTS:%=$(RESULTS)/%)

# The manual's figures: EXPERIMENT.FIGURE.png is results/EXPERIMENT/FIGURE.png.
figures: $(EXPERIMENTS)
	for figure in $(notdir $(wildcard docs/figures/*.png)); do cp $(RESULTS)/$${figure%%.*}/$${figure#*.} docs/figures/$$figure; done

test:
	go test -timeout 30m ./...

test-kernels:
	GODEBUG=cpu.avx512f=off go test -count=1 ./internal/numeric/kernel ./internal/numeric/matrix ./internal/problems ./internal/algos ./internal/experiment
	go test -timeout 30m -tags purego ./internal/numeric/kernel ./internal/numeric/matrix ./internal/problems ./internal/algos ./internal/experiment

test-arm64:
	.ci/arm64

test-slurm:
	go test -count=1 -tags slurm -run Slurm ./cmd/richex

bench: $(BINARY)
	$(PYTHON) bench/peers.py $(BINARY) $(BENCHFLAGS)

lint:
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet -tags slurm ./...
	GOOS=windows go vet ./...
	go vet -C internal/numeric/kernel/gen .
	GOBIN=$(CURDIR)/bin go install $(LINTER)
	bin/golangci-lint run --build-tags slurm ./...
	cd internal/numeric/kernel/gen && $(CURDIR)/bin/golangci-lint run

generate:
	go generate ./internal/numeric/kernel

dist:
	rm -rf dist
	@set -e; for platform in $(PLATFORMS); do \
	  name=richex-$(VERSION)-$$platform; echo $$name; mkdir -p dist/$$name; \
	  GOOS=$${platform%-*} GOARCH=$${platform#*-} go build -trimpath -o dist/$$name/ \
	    -ldflags "-s -w -X richex/internal/system/machine.version=$(VERSION)" ./cmd/richex; \
	  cp -R README.md docs examples dist/$$name; \
	  tar -C dist -czf dist/$$name.tar.gz $$name; rm -r dist/$$name; \
	done
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) *.tar.gz > SHA256SUMS

clean:
	rm -rf bin dist
