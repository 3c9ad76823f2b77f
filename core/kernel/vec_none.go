//go:build !(go1.27 && goexperiment.simd && (amd64 || arm64))

package kernel

const (
	vectorName = ""
	// lanes still sets the padding of packed data.
	lanes = 4
)

func hasVectors() bool { return false }

// switches is empty: there is only one form of each kernel.
var switches []func() //nolint:unused // The tester reads it in every build.

// eightsFor has nothing to give: only the vector form has groups of eight.
func eightsFor(int) (int, eightsKernel) { return lanes, nil }
