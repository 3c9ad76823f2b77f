//go:build !(go1.27 && goexperiment.simd && (amd64 || arm64))

package kernel

const (
	vectorName = ""
	// lanes still sets the padding of packed data.
	lanes = 4
)

func hasVectors() bool { return false }

func mulSlabs(_, _ *Matrix, _ []Matrix, _ *Matrix) { panic("kernel: no vectors") }
