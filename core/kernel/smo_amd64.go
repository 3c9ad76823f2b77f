//go:build go1.27 && goexperiment.simd

package kernel

import "simd/archsimd"

// highest returns a vector whose first lane is the highest of v's.
func highest(v vec) archsimd.Float32x4 {
	h := v.GetLo().Max(v.GetHi())
	h = h.Max(h.ToBits().PermuteScalars(2, 3, 0, 1).BitsToFloat32())
	return h.Max(h.ToBits().PermuteScalars(1, 0, 3, 2).BitsToFloat32())
}
