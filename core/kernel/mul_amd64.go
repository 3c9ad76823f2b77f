//go:build go1.27 && goexperiment.simd

package kernel

// A block takes 16 KB, which leaves half of the smallest data cache to the strips.
const blockHeight, blockDepth = 8, 64

// A small product has at most so many strips, or so many multiplications.
const smallStrips, smallProducts = 2, 1 << 14
