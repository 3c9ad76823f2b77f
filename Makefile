export GOTOOLCHAIN := go1.27.3
export GOEXPERIMENT := simd
export CGO_ENABLED := 0

PREFIX ?= /usr/local
BUILD := go build -trimpath -ldflags '-s -w'

.PHONY: build demo test install clean

build:
	$(BUILD) -o bin/spindle ./cmd/spindle

demo: build
	bin/spindle demo

test:
	go test $(TESTFLAGS) ./...

install: build
	install -D -m 755 bin/spindle '$(DESTDIR)$(PREFIX)/bin/spindle'

clean:
	rm -rf bin dist
