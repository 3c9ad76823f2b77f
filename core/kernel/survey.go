package kernel

import "math"

// A Survey sums up a signal in one pass, for the checks on its quality.
type Survey struct {
	Low, High float32
	// Sum and Squares are taken about the first sample, which keeps them
	// accurate beside a large offset.
	Sum, Squares float32
	// Steps and Bends sum the absolute first and second differences.
	Steps, Bends float32
	LargestStep  float32
	// Moves counts the first differences that are not zero.
	Moves float32
}

// surveyHead takes in as many of x[2:] as suits it, and returns the index that it stopped at.
var surveyHead = func(_ []float32) (Survey, int) { return Survey{}, 2 }

// SurveyOf surveys two samples or more.
func SurveyOf(x []float32) Survey {
	s, next := surveyHead(x)
	if next == 2 {
		s.Low, s.High = x[0], x[0]
	}
	s.take(x[0], x[0], x[1])
	for i := next; i < len(x); i++ {
		s.take(x[0], x[i-1], x[i])
		bend := (x[i] - x[i-1]) - (x[i-1] - x[i-2])
		s.Bends += magnitude(bend)
	}
	return s
}

func (s *Survey) take(origin, before, v float32) {
	if v < s.Low {
		s.Low = v
	}
	if v > s.High {
		s.High = v
	}
	s.Sum += v - origin
	s.Squares += (v - origin) * (v - origin)
	step := magnitude(v - before)
	s.Steps += step
	if step > s.LargestStep {
		s.LargestStep = step
	}
	if step > 0 {
		s.Moves++
	}
}

func magnitude(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }
