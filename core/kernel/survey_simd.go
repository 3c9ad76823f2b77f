//go:build go1.27 && goexperiment.simd && (amd64 || arm64)

package kernel

func init() { accelerate(&surveyHead, surveyHeadVector) }

func surveyHeadVector(x []float32) (Survey, int) {
	now := blocks(x[2:])
	var extremes [3]block
	s := surveyVector(&extremes, now, blocks(x[1:]), blocks(x), x[0])
	s.Low, s.High = x[0], x[0]
	for lane := range lanes {
		if v := extremes[0][lane]; v < s.Low {
			s.Low = v
		}
		if v := extremes[1][lane]; v > s.High {
			s.High = v
		}
		if v := extremes[2][lane]; v > s.LargestStep {
			s.LargestStep = v
		}
	}
	return s, 2 + len(now)*lanes
}

// surveyVector returns the sums, and leaves each lane's low, high and largest step in extremes.
func surveyVector(extremes *[3]block, now, last, earlier []block, first float32) Survey {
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
	low.StoreArray(&extremes[0])
	high.StoreArray(&extremes[1])
	largest.StoreArray(&extremes[2])
	s := Survey{Sum: sum(total), Squares: sum(squares), Steps: sum(steps), Bends: sum(bends), Moves: sum(moves)}
	leave()
	return s
}
