// Package mlp runs and trains multilayer perceptrons.
//
// A [Network], or its smaller form the [Int8Network], is read-only, and may be
// shared. Each goroutine classifies with a [Runner] of its own, which allocates
// nothing.
//
// Matrices are row-major, with one row for each case. The destination comes
// first and must not overlap the input. Constructors copy what they are given,
// and report bad values as errors; a wrong length given to a Runner is a bug
// and panics. A row's result does not depend on the batch that it is in.
package mlp
