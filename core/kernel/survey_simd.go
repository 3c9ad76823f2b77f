//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

import "math"

func init() { accelerate(&surveyHead, surveyHeadVector) }

func surveyHeadVector(x []float32) (s Survey, next int) {
	if len(x) < 2+stripWidth {
		return s, 2
	}
	s.Low, s.High, s.Sum, s.Squares, s.Steps, s.Bends, s.LargestStep, s.Moves = surveyVector(&x[0], (len(x)-2)%stripWidth, (len(x)-2)/stripWidth)
	return s, len(x)
}

// surveyVector takes a few odd samples from x[2:], and then n strips. It returns a
// Survey's fields singly, since storing them takes SSE instructions.
func surveyVector(x *float32, odd, n int) (a, b, c, d, e, f, g, h float32) {
	origin, noSign, one := splat(*x), splatInt(math.MaxInt32).ToBits(), splatInt(1).ToBits()
	low, high := origin, origin
	var total, squares, steps, bends, largest vec
	var moves ivec
	for i := 0; i < odd; i += lanes {
		v, before, keep := *at[vec](x, i+2), *at[vec](x, i+1), leadingOnes(min(odd-i, lanes))
		step, centred := v.Sub(before), v.Sub(origin).Mul(keep)
		bend := step.Sub(before.Sub(*at[vec](x, i))).Mul(keep).ToBits().And(noSign).BitsToFloat32()
		step = step.Mul(keep).ToBits().And(noSign).BitsToFloat32()
		low, high, total, squares = low.Min(v), high.Max(v), total.Add(centred), centred.MulAdd(centred, squares)
		steps, bends, largest, moves = steps.Add(step), bends.Add(bend), largest.Max(step), moves.Add(step.ToBits().Min(one).BitsToInt32())
	}
	for earlier, last, now := at[strip](x, odd), at[strip](x, odd+1), at[strip](x, odd+2); ; earlier, last, now = next(earlier), next(last), next(now) {
		u, v, before0, before1 := now[0], now[1], last[0], last[1]
		bend0, bend1 := earlier[0], earlier[1]
		step0, step1 := u.Sub(before0), v.Sub(before1)
		bend0, bend1 = before0.Sub(bend0), before1.Sub(bend1)
		lower, higher := u.Min(v), u.Max(v)
		u, v = u.Sub(origin), v.Sub(origin)
		bend0, bend1 = step0.Sub(bend0), step1.Sub(bend1)
		step0, step1 = step0.ToBits().And(noSign).BitsToFloat32(), step1.ToBits().And(noSign).BitsToFloat32()
		square, both := u.Mul(u), u.Add(v)
		bend0, bend1 = bend0.ToBits().And(noSign).BitsToFloat32(), bend1.ToBits().And(noSign).BitsToFloat32()
		moved0, moved1 := step0.ToBits().Min(one), step1.ToBits().Min(one)
		step0, step1 = step0.Add(step1), step0.Max(step1)
		square, bend0, moved0 = v.MulAdd(v, square), bend0.Add(bend1), moved0.Add(moved1)
		low, high, total = low.Min(lower), high.Max(higher), total.Add(both)
		steps, largest = steps.Add(step0), largest.Max(step1)
		moves, bends, squares = moves.Add(moved0.BitsToInt32()), bends.Add(bend0), squares.Add(square)
		if n--; n == 0 {
			break
		}
	}
	a, b, c, d = least(low), greatest(high), sum(total), sum(squares)
	e, f, g, h = sum(steps), sum(bends), greatest(largest), sum(moves.ConvertToFloat32())
	leave()
	return a, b, c, d, e, f, g, h
}
