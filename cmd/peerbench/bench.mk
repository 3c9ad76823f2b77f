# make bench [ROWS=regexp] [BENCHFLAGS='-write docs/performance.md']
.PHONY: bench
bench: build
	go run ./cmd/peerbench -spindle bin/spindle -rows '$(ROWS)' $(BENCHFLAGS)
