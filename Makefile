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

ONNX_RUNTIME := 1.24.4
# Where `make deep` installs. assay looks there, or in ASSAY_DEEP if that is set.
DEEP ?= $(or $(ASSAY_DEEP),$(or $(XDG_DATA_HOME),$(HOME)/.local/share)/assay/deep)

.PHONY: build deep test lint bench fuzz proto tesseract

build:
	go build -o bin/assay .

# The runtime is the shared library in Microsoft's own Python package.
deep: $(TOOLS)/onnxruntime-$(ONNX_RUNTIME)
	mkdir -p "$(DEEP)"
	install -m 644 models/deep/*.model $</onnxruntime/LICENSE $</onnxruntime/ThirdPartyNotices.txt "$(DEEP)"
	install -m 644 $</onnxruntime/capi/libonnxruntime.*$(ONNX_RUNTIME)* "$(DEEP)/libonnxruntime.$(if $(filter Darwin,$(shell uname)),dylib,so)"

test bench: export ASSAY_DEEP := $(TOOLS)/deep

# The binary under test is built from source that the test cache does not track, hence -count=1.
test: $(TOOLS)/venv/bin/stix2_validator $(TOOLS)/venv/bin/iocdump deep tesseract
	go test -race -count=1 -timeout 15m ./...

lint: $(TOOLS)/bin/golangci-lint $(TOOLS)/venv/bin/ruff
	golangci-lint run ./...
	ruff check .
	$(if $(PYTHON_SOURCE),mypy --strict $(PYTHON_SOURCE))

bench: $(TOOLS)/venv/bin/iocsearcher $(TOOLS)/node_modules/ioc-extractor $(TOOLS)/train/bin/torchrun deep tesseract
	ASSAY_TORCH_PYTHON=$(TOOLS)/train/bin/python go test ./integration -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 60m -v

FUZZED := plugins/internal/scan plugins/extractor/text plugins/source/file plugins/scorer/context plugins/extractor/attack \
	models/syntax models/linear models/modelfile models/encoder/wordpiece

fuzz:
	for package in $(FUZZED); do go test ./$$package -run '^$$' -fuzz . -fuzztime $(or $(FUZZTIME),2m) -fuzzminimizetime 1s || exit; done

include models/train.mk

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

$(TOOLS)/venv/bin/iocdump: | $(TOOLS)/venv
	$(PIP_INSTALL) ioc_writer==0.3.3 lxml==6.2.1 tokenizers==0.23.3

$(TOOLS)/onnxruntime-$(ONNX_RUNTIME): | $(TOOLS)/venv
	$(PIP_INSTALL) --no-deps --only-binary :all: --python-version 3.12 --target $@ onnxruntime==$(ONNX_RUNTIME)

$(TOOLS)/venv/bin/ruff: | $(TOOLS)/venv
	$(PIP_INSTALL) ruff==0.17.8 mypy==2.5.0

$(TOOLS)/venv/bin/iocsearcher: | $(TOOLS)/venv
	$(PIP_INSTALL) iocsearcher==3.1.0

$(TOOLS)/node_modules/ioc-extractor:
	npm install --prefix $(TOOLS) --silent --ignore-scripts ioc-extractor@8.2.0

$(TOOLS)/bin/golangci-lint:
	$(GO_INSTALL) github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
