// Loopcheck inspects the machine code of Spindle's kernels, so that a change of
// source or toolchain cannot slow them unseen.
//
// It models each hot arm64 loop with llvm-mca, beside clang's build of the same job
// in plain C, and prints a table of the results. It also searches the amd64 code for
// SSE instructions among the AVX ones. It exits with status 1 if a check fails. It
// needs LLVM and clang 19, and a Go toolchain that has the vector kernels:
//
//	GOTOOLCHAIN=go1.27.3 go run ./cmd/loopcheck
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
)

const module = "github.com/spindle-eeg/spindle/"

var packages = []string{module + "core/kernel", module + "quant"}

func main() {
	if err := run(os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(out io.Writer) error {
	arm, err := compile("arm64", packages...)
	if err != nil {
		return err
	}
	amd, err := compile("amd64", packages...)
	if err != nil {
		return err
	}
	plain, err := compilePlain()
	if err != nil {
		return err
	}
	return errors.Join(checkSpeeds(out, arm, plain, hotLoops), checkCoverage(arm, hotLoops), checkSSE(amd))
}
