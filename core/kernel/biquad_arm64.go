//go:build go1.27 && goexperiment.simd

package kernel

import "simd/archsimd"

type wideVec = archsimd.Float64x2

func splatWide(x float64) wideVec { return archsimd.BroadcastFloat64x2(x) }

func widen(p *[wideLanes]float32) wideVec {
	var v vec
	return v.SetElem(0, p[0]).SetElem(1, p[1]).ConvertLo2ToFloat64()
}

func narrow(p *[wideLanes]float32, v wideVec) {
	n := v.ConvertToFloat32()
	p[0], p[1] = n.GetElem(0), n.GetElem(1)
}

// splatBoth takes one instruction for each value, where splatWide takes three.
func splatBoth(x *[2]float64) (_, _ wideVec) {
	v := archsimd.LoadFloat64x2Array(x).ToBits()
	return v.InterleaveLo(v).BitsToFloat64(), v.InterleaveHi(v).BitsToFloat64()
}
