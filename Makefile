export GOTOOLCHAIN := go1.27.3
export GOEXPERIMENT := simd
export CGO_ENABLED := 0

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/^const version = "\(.*\)"/\1/p' cmd/spindle/version.go)
# Nothing here speaks HTTP/2, which would add 0.4 MB.
BUILD := go build -trimpath -buildvcs=false -tags nethttpomithttp2 -ldflags '-s -w'
NFPM := .tools/bin/nfpm
TARGETS := amd64:GOARCH=amd64,GOAMD64=v1 arm64:GOARCH=arm64,GOARM64=v8.0 armv7:GOARCH=arm,GOARM=7 armv6:GOARCH=arm,GOARM=6

# MODEL=FILE builds that model into spindle-run. An overlay keeps it out of the tree.
MODEL :=
BUILTIN := cmd/spindle-run/builtin.safetensors
firmware = echo '{"Replace":{"$(BUILTIN)":"$(or $(MODEL),$(BUILTIN))"}}' >$(1).overlay && \
	$(BUILD) -overlay $(1).overlay -o $(1) ./cmd/spindle-run && rm $(1).overlay

.PHONY: build demo test install dist clean

build:
	$(BUILD) -o bin/spindle ./cmd/spindle
	$(call firmware,bin/spindle-run)

demo: build
	bin/spindle demo

test:
	go test -trimpath $(TESTFLAGS) ./...

install: build
	install -D -m 755 -t '$(DESTDIR)$(PREFIX)/bin' bin/spindle bin/spindle-run

# Packages take their dates from the last commit, so that one commit always gives the same bytes.
# The one 32-bit package holds the ARMv6 binary: Debian's "armhf" cannot tell a Pi Zero from a Pi 4.
dist: export SOURCE_DATE_EPOCH ?= $(or $(shell git log -1 --format=%ct 2>/dev/null),1)
dist: export GOOS := linux
dist: | $(NFPM)
	rm -rf dist
	for target in $(TARGETS); do \
		export $$(echo $${target#*:} | tr , ' ') && \
		$(BUILD) -o dist/spindle-linux-$${target%:*} ./cmd/spindle && \
		$(call firmware,dist/spindle-run-linux-$${target%:*}) || exit; \
	done
	for pair in amd64:amd64 arm64:arm64 armhf:armv6; do \
		ARCH=$${pair%:*} TARGET=$${pair#*:} VERSION=$(VERSION) \
		$(NFPM) package --config boards/packaging/nfpm.yaml --packager deb --target dist || exit; \
	done
	cd dist && sha256sum spindle* >SHA256SUMS

$(NFPM):
	GOOS= GOARCH= GOBIN='$(abspath $(@D))' go install github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0

clean:
	rm -rf bin dist

include cmd/peerbench/bench.mk
