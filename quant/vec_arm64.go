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

// greatest gives every lane the greatest of them.
func greatest(v ints) ints { return splatInt(v.ReduceMax()) }

func firstFour(v floats) four { return v }

// narrow takes the low byte of each lane.
func narrow(a, b, c, d archsimd.Uint32x4) bytes {
	ab, cd := a.ReshapeToUint16s().ConcatEven(b.ReshapeToUint16s()), c.ReshapeToUint16s().ConcatEven(d.ReshapeToUint16s())
	return ab.ReshapeToUint8s().ConcatEven(cd.ReshapeToUint8s()).BitsToInt8()
}

// narrowed is where narrow puts the k-th value.
func narrowed(k int) int { return k }

// pairs returns, for each of four weights w, lanes that add up to w·x. Go has no
// SDOT, SMLAL or SADALP. The four go in step, since an A53 cannot work out of order.
func pairs(a, b, c, d, x bytes) (_, _, _, _ shorts) {
	e, f, g, h := a.MulWidenLo(x), b.MulWidenLo(x), c.MulWidenLo(x), d.MulWidenLo(x)
	x = x.HiToLo()
	i, j, k, l := a.HiToLo().MulWidenLo(x), b.HiToLo().MulWidenLo(x), c.HiToLo().MulWidenLo(x), d.HiToLo().MulWidenLo(x)
	return e.Add(i), f.Add(j), g.Add(k), h.Add(l)
}

// A widener is empty here: NEON widens with no constant.
type widener struct{}

func newWidener() widener { return widener{} }

// addWide adds to each of four sums lanes with the same total as a, b, c or d.
func addWide(s, t, u, v ints, a, b, c, d shorts, _ widener) (_, _, _, _ ints) {
	e, f, g, h := a.ExtendLo4ToInt32(), b.ExtendLo4ToInt32(), c.ExtendLo4ToInt32(), d.ExtendLo4ToInt32()
	i, j, k, l := a.HiToLo().ExtendLo4ToInt32(), b.HiToLo().ExtendLo4ToInt32(), c.HiToLo().ExtendLo4ToInt32(), d.HiToLo().ExtendLo4ToInt32()
	s, t, u, v = s.Add(e), t.Add(f), u.Add(g), v.Add(h)
	return s.Add(i), t.Add(j), u.Add(k), v.Add(l)
}

// sumEach adds the lanes of each of four vectors.
func sumEach(a, b, c, d ints) ints { return a.ConcatAddPairs(b).ConcatAddPairs(c.ConcatAddPairs(d)) }

// leave ends a vector function. NEON needs nothing done.
func leave() {}
