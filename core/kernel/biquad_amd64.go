//go:build go1.27 && goexperiment.simd

package kernel

import "simd/archsimd"

type wideVec = archsimd.Float64x4

func splatWide(x float64) wideVec { return archsimd.BroadcastFloat64x4(x) }

func widen(p *[wideLanes]float32) wideVec { return archsimd.LoadFloat32x4Array(p).ConvertToFloat64() }

func narrow(p *[wideLanes]float32, v wideVec) { v.ConvertToFloat32().StoreArray(p) }

func splatBoth(x *[2]float64) (_, _ wideVec) { return splatWide(x[0]), splatWide(x[1]) }
