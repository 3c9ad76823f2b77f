//go:build go1.27 && goexperiment.simd

package quant

import (
	"simd/archsimd"

	"github.com/klauspost/cpuid/v2"
)

const lanes = 4

type (
	floats = archsimd.Float32x4
	ints   = archsimd.Int32x4
	shorts = archsimd.Int16x8
	bytes  = archsimd.Int8x16
)

func hasVectors() bool { return cpuid.CPU.Supports(cpuid.ASIMD) }

func splat(x float32) floats { return archsimd.BroadcastFloat32x4(x) }
func splatInt(x int32) ints  { return archsimd.BroadcastInt32x4(x) }

func greatest(v ints) int32 { return v.ReduceMax() }

// narrow takes the low byte of each lane.
func narrow(a, b, c, d archsimd.Uint32x4) bytes {
	ab, cd := a.ReshapeToUint16s().ConcatEven(b.ReshapeToUint16s()), c.ReshapeToUint16s().ConcatEven(d.ReshapeToUint16s())
	return ab.ReshapeToUint8s().ConcatEven(cd.ReshapeToUint8s()).BitsToInt8()
}

// narrowed is where narrow puts the k-th value.
func narrowed(k int) int { return k }

// pairs returns lanes that add up to w·x. Go has no SDOT, SMLAL or SADALP.
func pairs(w, x bytes) shorts { return w.MulWidenLo(x).Add(w.HiToLo().MulWidenLo(x.HiToLo())) }

// A widener is empty here: NEON widens with no constant.
type widener struct{}

func newWidener() widener { return widener{} }

// widen returns lanes with the same total.
func widen(v shorts, _ widener) ints { return v.ExtendLo4ToInt32().Add(v.HiToLo().ExtendLo4ToInt32()) }

// sumEach adds the lanes of each of four vectors.
func sumEach(a, b, c, d ints) ints { return a.ConcatAddPairs(b).ConcatAddPairs(c.ConcatAddPairs(d)) }

// leave ends a vector function. NEON needs nothing done.
func leave() {}
