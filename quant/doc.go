// Package quant runs dense layers with int8 weights, over plain slices.
//
// # Arithmetic
//
// What follows is a contract: the scalar, AVX2 and NEON kernels give the same
// integers, and the same bits in every output. Each operation below is on
// float32 and is rounded on its own, to nearest with ties to even; none is fused.
//
// Output j of a [Layer] has weights w[j][k] from -127 to 127, a scale and a bias.
// Each row x of input is scaled for itself, so nothing is ever clipped:
//
//	top  = the largest |x[k]|, or 2⁻¹⁰⁰ if that is more
//	q[k] = round(x[k] × (127 ÷ top)), a half going to the even integer
//	sum  = Σ w[j][k] × q[k], in int32
//	y[j] = float32(sum) × ((top ÷ 127) × scale[j]) + bias[j]
//
// The sum is exact. Neither factor is -128, so two products always fit the int16
// that the vector kernels add them in, and [MaxInputs] of them fit an int32. If
// x holds a NaN or an infinity, every y[j] is NaN.
//
// An [Activation] follows. Leaky ReLU multiplies y by alpha if it is negative,
// and adds 0. Tanh interpolates linearly in a table of 256 steps from 0 to 8,
// which errs by 1e-4 at most, and the sigmoid is ½ + ½ tanh(½y).
//
// # Use
//
// [Quantize] makes a Layer from float weights, and [Pack] checks one and lays it
// out. A [Packed] is read-only and may be shared. Each goroutine needs a [Runner]
// of its own, which allocates nothing.
//
// Matrices are row-major. The destination comes first and must not overlap the
// input. A wrong length given to a Runner is a bug and panics. The vector kernels
// are chosen as in Spindle's float kernels, and SPINDLE_KERNEL=scalar turns them off.
package quant
