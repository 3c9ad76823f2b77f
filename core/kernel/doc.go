// Package kernel holds the float32 loops that Spindle spends its time in.
//
// Each kernel has a scalar form, which is its definition and compiles in every
// build, and a vector form, written once over a type that is an AVX2 register
// on amd64 and a NEON register on arm64. The vector forms need Go 1.27 with
// GOEXPERIMENT=simd. They are chosen at start-up if the processor can run them
// and SPINDLE_KERNEL is not "scalar". The two forms agree to rounding error. Layers,
// products and the softmax also have forms for AVX-512, which
// SPINDLE_KERNEL=avx2 turns off.
//
// Matrices are row-major. The destination comes first and inputs are left
// alone. An element-wise kernel may be given the same slice as destination and
// source; nothing else may overlap. A wrong length is a bug and panics. Only
// constructors allocate.
//
// On one kernel a result depends on its own inputs alone: not on its place in
// a slice, nor on the other rows of a batch.
package kernel
