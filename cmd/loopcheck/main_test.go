//go:build go1.27

package main

import (
	"io"
	"strings"
	"testing"

	_ "github.com/spindle-eeg/spindle/core/kernel" // So that a change in it makes cached results stale.
	"github.com/spindle-eeg/spindle/core/testenv"
	_ "github.com/spindle-eeg/spindle/quant" // Likewise.
)

func needLLVM(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles for two architectures")
	}
	testenv.Program(t, objdump)
	testenv.Program(t, mca)
	t.Parallel()
}

func TestTheKernelsPass(t *testing.T) {
	needLLVM(t)
	var table strings.Builder
	if err := run(&table); err != nil {
		t.Errorf("%v\n%s", err, &table)
	}
}

func compileSlow(t *testing.T, arch string) program {
	needLLVM(t)
	p, err := compile(arch, module+"cmd/loopcheck/testdata/slow")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func mustMention(t *testing.T, err error, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestTheSSECliffIsFound(t *testing.T) {
	err := checkSSE(compileSlow(t, "amd64"))
	mustMention(t, err, "slow.mixed has the SSE instruction addss", "slow.victim has the SSE instruction addss", "slow.victim can return")
	if err != nil && strings.Contains(err.Error(), "tidy") {
		t.Errorf("a sound function was blamed: %v", err)
	}
}

func TestSlowAndUnlistedLoopsAreFound(t *testing.T) {
	p := compileSlow(t, "arm64")
	slow := pair{vector: loop{"slow.chained", "fmla", 4}, scalar: loop{"slow.plain", "fmadd", 1}}
	mustMention(t, checkSpeeds(io.Discard, p, []pair{slow}), "too slow on cortex-a72", "too slow on neoverse-n1", "miss")
	mustMention(t, checkSpeeds(io.Discard, p, []pair{slow.atLeast(perCore{2.9, 2.9, 2.9})}), "too slow")
	slow.peak = perCore{1: 4, 2: 8}
	mustMention(t, checkSpeeds(io.Discard, p, []pair{slow}), "of peak")
	slow.vector.marker = "fdiv"
	mustMention(t, checkSpeeds(io.Discard, p, []pair{slow}), "has no loop")
	mustMention(t, checkCoverage(p, nil), "slow.chained has a vector loop that is not modelled")
}
