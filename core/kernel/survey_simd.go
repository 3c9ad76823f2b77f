//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

func init() { accelerate(&surveyHead, surveyHeadVector) }

func surveyHeadVector(x []float32) (s Survey, next int) {
	now := blocks(x[2:])
	s.Low, s.High, s.Sum, s.Squares, s.Steps, s.Bends, s.LargestStep, s.Moves = surveyVector(now, blocks(x[1:]), blocks(x), x[0])
	return s, 2 + len(now)*lanes
}

// surveyVector returns a Survey's fields singly, since storing them takes SSE instructions.
func surveyVector(now, last, earlier []block, first float32) (a, b, c, d, e, f, g, h float32) {
	origin, one := splat(first), splat(1)
	low, high := origin, origin
	var zero, total, squares, steps, bends, largest, moves vec
	last, earlier = last[:len(now)], earlier[:len(now)]
	for i := range now {
		v, before := load(&now[i]), load(&last[i])
		low, high = low.Min(v), high.Max(v)
		centred := v.Sub(origin)
		total, squares = total.Add(centred), squares.Add(centred.Mul(centred))
		change := v.Sub(before)
		bend := change.Sub(before.Sub(load(&earlier[i])))
		step := change.Max(zero.Sub(change))
		steps, bends = steps.Add(step), bends.Add(bend.Max(zero.Sub(bend)))
		largest, moves = largest.Max(step), moves.Add(one.Masked(step.Greater(zero)))
	}
	a, b, c, d = least(low), greatest(high), sum(total), sum(squares)
	e, f, g, h = sum(steps), sum(bends), greatest(largest), sum(moves)
	leave()
	return a, b, c, d, e, f, g, h
}
