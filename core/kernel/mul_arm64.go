//go:build go1.27 && goexperiment.simd

package kernel

// A block takes 24 KB, and the smallest data cache on a 64-bit Pi is 32 KB.
const blockHeight, blockDepth = 16, 96
