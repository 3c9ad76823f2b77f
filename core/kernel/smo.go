package kernel

var (
	smoStep    = smoStepScalar
	smoPartner = smoPartnerScalar
)

const (
	// MinCurvature stands in for 1 − K between rows that are all but equal.
	MinCurvature = 1e-7
	// maxSMO is the most variables, so that an index fits in the low bits of a
	// float and one maximum finds both the best value and its place.
	maxSMO = 512
	// barred is added to the score of a variable that may not move.
	barred = -1e30
)

// SMO holds the two searches of sequential minimal optimisation, for a small
// problem whose kernel has a diagonal of ones. Scores within one part in 16,000
// may be taken for equal.
type SMO struct {
	// Gradient has an entry for each variable, and is padded to whole vectors.
	// Kernel rows must have its length.
	Gradient []float32
	// rise and fall hold 0 for a variable that may move that way, or barred.
	rise, fall []float32
	memory     [3][maxSMO]float32
}

// Reset starts a problem of n variables, at most 512, none of which may move.
func (s *SMO) Reset(n int) {
	n = (n + lanes - 1) &^ (lanes - 1)
	s.Gradient, s.rise, s.fall = s.memory[0][:n], s.memory[1][:n], s.memory[2][:n]
	for i := range n {
		s.Gradient[i], s.rise[i], s.fall[i] = 0, barred, barred
	}
}

// Allow says which ways variable i may move.
func (s *SMO) Allow(i int, rise, fall bool) {
	s.rise[i], s.fall[i] = barred, barred
	if rise {
		s.rise[i] = 0
	}
	if fall {
		s.fall[i] = 0
	}
}

// Step updates the gradient for one variable rising by size and another falling,
// given their kernel rows. It returns the variable with the highest gradient
// among those that may rise.
func (s *SMO) Step(size float32, rising, falling []float32) int {
	mustMatch(len(s.Gradient), len(rising))
	mustMatch(len(s.Gradient), len(falling))
	return smoStep(s, size, rising, falling)
}

// Partner returns the variable whose fall, with the rise of variable i, gains
// the most, given i's kernel row. The breach is the most by which i's gradient
// exceeds that of any variable that may fall; if it is 0, j means nothing.
func (s *SMO) Partner(i int, row []float32) (j int, breach float32) {
	mustMatch(len(s.Gradient), len(row))
	return smoPartner(s, s.Gradient[i]+s.rise[i], row)
}

func smoStepScalar(s *SMO, size float32, rising, falling []float32) (best int) {
	gradient, rise, falling := s.Gradient[:len(rising)], s.rise[:len(rising)], falling[:len(rising)]
	top := float32(barred)
	for i, k := range rising {
		gradient[i] += size * (falling[i] - k)
		if score := gradient[i] + rise[i]; score > top {
			best, top = i, score
		}
	}
	return best
}

func smoPartnerScalar(s *SMO, top float32, row []float32) (best int, breach float32) {
	gradient, fall := s.Gradient[:len(row)], s.fall[:len(row)]
	var most float32
	for i, k := range row {
		gap := top - gradient[i] + fall[i]
		if gap <= 0 {
			continue
		}
		if gap > breach {
			breach = gap
		}
		curvature := 1 - k
		if curvature < MinCurvature {
			curvature = MinCurvature
		}
		if gap*gap > most*curvature {
			best, most = i, gap*gap/curvature
		}
	}
	return best, breach
}
