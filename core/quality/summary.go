package quality

import "math"

type summary struct {
	low, high, rms            float32
	steps, bends, largestStep float32
	repeats                   int
}

func summarize(x []float32) summary {
	s := summary{low: x[0], high: x[0]}
	var sum, squares float64
	for i, v := range x {
		s.low, s.high = min(s.low, v), max(s.high, v)
		d := float64(v - x[0])
		sum, squares = sum+d, squares+d*d
		if i > 0 {
			step := float32(math.Abs(float64(v - x[i-1])))
			s.steps, s.largestStep = s.steps+step, max(s.largestStep, step)
			if step == 0 {
				s.repeats++
			}
		}
		if i > 1 {
			s.bends += float32(math.Abs(float64((v - x[i-1]) - (x[i-1] - x[i-2]))))
		}
	}
	n := float64(len(x))
	s.rms = float32(math.Sqrt(max(0, squares/n-sum*sum/n/n)))
	return s
}

func dot(a, b []float32) (sum float32) {
	for i, v := range a {
		sum += v * b[i]
	}
	return sum
}
