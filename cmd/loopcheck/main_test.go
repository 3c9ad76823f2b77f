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
	testenv.Program(t, clang)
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
	plain, err := compilePlain()
	if err != nil {
		t.Fatal(err)
	}
	check := func(k pair) error { return checkSpeeds(io.Discard, p, plain, []pair{k}) }
	slow := pair{ours: loop{"slow.chained", products}, plain: loop{"dot", products}}
	mustMention(t, check(slow), "too slow on cortex-a72", "too slow on neoverse-n1", "of C")
	mustMention(t, check(slow.atLeast(perCore{0.9, 0.9, 0.9})), "too slow")
	slow = slow.atLeast(perCore{0.01, 0.01, 0.01})
	if err := check(slow); err != nil {
		t.Errorf("a loop above its floor was blamed: %v", err)
	}
	slow.peak = perCore{1: 4, 2: 8}
	mustMention(t, check(slow), "of peak")
	slow.ours.marker = divisions
	mustMention(t, check(slow), "has no loop")
	mustMention(t, checkCoverage(p, nil), "slow.chained has a vector loop that is not modelled")
}
