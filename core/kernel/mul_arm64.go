//go:build go1.27 && goexperiment.simd

package kernel

// A block takes 24 KB, and the smallest data cache on a 64-bit Pi is 32 KB.
const blockHeight, blockDepth = 16, 96

// A small product has at most so many strips, or so many multiplications. A
// broadcast costs more here than on amd64.
const smallStrips, smallProducts = 1, 1 << 11

func tallTile(_, _, _, _ window, _, _, _ int)                  { panic("kernel: no AVX-512") }
func doubleTile(_, _, _, _ window, _, _, _ int)                { panic("kernel: no AVX-512") }
func addTwoSlabs(*[2 * slab16]float32, *terms, window, window) { panic("kernel: no AVX-512") }
