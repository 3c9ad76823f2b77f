//go:build go1.27 && goexperiment.simd

package kernel

// highest returns a vector whose first lane is the highest of v's.
func highest(v vec) vec { return splat(v.ReduceMax()) }
