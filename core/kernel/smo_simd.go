//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

import "math"

func init() {
	accelerate(&smoStep, smoStepVector)
	accelerate(&smoPartner, smoPartnerVector)
}

// laneNumbers holds, as the bits of floats, each lane's number.
var laneNumbers = func() (b block) {
	for i := range b {
		b[i] = math.Float32frombits(uint32(i))
	}
	return b
}()

// tagged replaces the low bits of each score, which keep leaves out, by its index.
func tagged(score vec, keep, index ivec) vec {
	return score.ToBits().BitsToInt32().And(keep).Or(index).ToBits().BitsToFloat32()
}

func tagOf(best vec) int { return int(highest(best).ToBits().GetElem(0) & (maxSMO - 1)) }

func smoStepVector(s *SMO, size float32, rising, falling []float32) int {
	scale, best := splat(size), splat(2*barred)
	keep, stride, index := splatInt(-maxSMO), splatInt(lanes), load(&laneNumbers).ToBits().BitsToInt32()
	gradient := blocks(s.Gradient)
	rise, up, down := blocks(s.rise)[:len(gradient)], blocks(rising)[:len(gradient)], blocks(falling)[:len(gradient)]
	for i := range gradient {
		g := load(&down[i]).Sub(load(&up[i])).MulAdd(scale, load(&gradient[i]))
		g.StoreArray(&gradient[i])
		best = best.Max(tagged(g.Add(load(&rise[i])), keep, index))
		index = index.Add(stride)
	}
	tag := tagOf(best)
	leave()
	return tag
}

func smoPartnerVector(s *SMO, top float32, row []float32) (int, float32) {
	var zero, best, breach vec
	high, one, flat := splat(top), splat(1), splat(MinCurvature)
	keep, stride, index := splatInt(-maxSMO), splatInt(lanes), load(&laneNumbers).ToBits().BitsToInt32()
	gradient := blocks(s.Gradient)
	fall, k := blocks(s.fall)[:len(gradient)], blocks(row)[:len(gradient)]
	for i := range gradient {
		gap := high.Sub(load(&gradient[i])).Add(load(&fall[i])).Max(zero)
		breach = breach.Max(gap)
		best = best.Max(tagged(gap.Mul(gap).Div(one.Sub(load(&k[i])).Max(flat)), keep, index))
		index = index.Add(stride)
	}
	tag, most := tagOf(best), highest(breach).GetElem(0)
	leave()
	return tag, most
}
