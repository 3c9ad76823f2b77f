//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

func init() { accelerate(&surveyHead, surveyHeadVector) }

func surveyHeadVector(x []float32) (Survey, int) {
	now := blocks(x[2:])
	return surveyVector(now, blocks(x[1:]), blocks(x), x[0]), 2 + len(now)*lanes
}

func surveyVector(now, last, earlier []block, first float32) Survey {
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
	s := Survey{
		Low: least(low), High: greatest(high), Sum: sum(total), Squares: sum(squares),
		Steps: sum(steps), Bends: sum(bends), LargestStep: greatest(largest), Moves: sum(moves),
	}
	leave()
	return s
}
