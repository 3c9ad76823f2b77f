package kernel

import "os"

// A block is a vector in memory.
type block = [lanes]float32

// vectorized says whether the vector forms are in use.
var vectorized = hasVectors() && os.Getenv("SPINDLE_KERNEL") != "scalar"

// switches each set one kernel to the form that vectorized asks for. The tester
// runs them again to try both forms.
var switches []func()

// Name names the kernels in use: "avx2", "neon" or "scalar".
func Name() string {
	if vectorized {
		return vectorName
	}
	return "scalar"
}

// mustMatch panics unless two lengths are equal.
func mustMatch(a, b int) {
	if a != b {
		panic("kernel: lengths differ")
	}
}
