# Every tool that a target needs is installed under .tools, at a pinned version.
TOOLS := $(CURDIR)/.tools
export PATH := $(TOOLS)/bin:$(TOOLS)/venv/bin:$(PATH)
export NODE_PATH := $(TOOLS)/node_modules
# The corpora and schemas that some tests read. Those tests skip without them.
export ASSAY_SHARED ?= $(abspath $(wildcard ../shared))

GO_INSTALL := GOBIN=$(TOOLS)/bin go install
PIP_INSTALL := $(TOOLS)/venv/bin/pip install --quiet --disable-pip-version-check
PYTHON_FILES := $(shell git ls-files '*.py' 2>/dev/null)
PYTHON_SOURCE := $(filter-out %_test.py,$(PYTHON_FILES))

.PHONY: build test lint bench fuzz proto tesseract

build:
	go build -o bin/assay .

# The binary under test is built from source that the test cache does not track, hence -count=1.
test: $(TOOLS)/venv/bin/stix2_validator tesseract
	go test -race -count=1 -timeout 15m ./...

lint: $(TOOLS)/bin/golangci-lint $(TOOLS)/venv/bin/ruff
	golangci-lint run ./...
	ruff check .
	$(if $(PYTHON_SOURCE),mypy --strict $(PYTHON_SOURCE))

bench: $(TOOLS)/venv/bin/iocsearcher $(TOOLS)/node_modules/ioc-extractor tesseract
	go test ./integration -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 30m -v

fuzz:
	go test ./plugins/internal/scan -run '^$$' -fuzz . -fuzztime 2m -fuzzminimizetime 1s
	go test ./plugins/extractor/text -run '^$$' -fuzz . -fuzztime 2m -fuzzminimizetime 1s
	go test ./plugins/source/file -run '^$$' -fuzz . -fuzztime 2m -fuzzminimizetime 1s

proto:
	$(GO_INSTALL) github.com/bufbuild/buf/cmd/buf@v1.75.0
	$(GO_INSTALL) google.golang.org/protobuf/cmd/protoc-gen-go@v1.36.12
	$(GO_INSTALL) google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.6.2
	$(GO_INSTALL) github.com/planetscale/vtprotobuf/cmd/protoc-gen-go-vtproto@v0.6.1-0.20240319094008-0393e58bdf10
	cd sdk/proto && buf lint && buf generate

# Tesseract is a system package, so it is installed only where that needs no password.
tesseract:
	@command -v tesseract >/dev/null || { \
		[ "$$(id -u)" = 0 ] || sudo='sudo -n'; \
		$$sudo apt-get update -qq && $$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq tesseract-ocr; \
	} || echo 'Tesseract could not be installed, so the OCR tests will skip.'

$(TOOLS)/venv:
	python3 -m venv $@

$(TOOLS)/venv/bin/stix2_validator: | $(TOOLS)/venv
	$(PIP_INSTALL) stix2-validator==3.3.2

$(TOOLS)/venv/bin/ruff: | $(TOOLS)/venv
	$(PIP_INSTALL) ruff==0.17.8 mypy==2.5.0

$(TOOLS)/venv/bin/iocsearcher: | $(TOOLS)/venv
	$(PIP_INSTALL) iocsearcher==3.1.0

$(TOOLS)/node_modules/ioc-extractor:
	npm install --prefix $(TOOLS) --silent --ignore-scripts ioc-extractor@8.2.0

$(TOOLS)/bin/golangci-lint:
	$(GO_INSTALL) github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
