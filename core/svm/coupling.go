package svm

import "math"

// A leastSquares finds the probabilities p, summing to 1, that minimise
//
//	Σ (rⱼᵢ·pᵢ − rᵢⱼ·pⱼ)² = pᵀQp,
//
// where rᵢⱼ is the probability of class i against class j. At the minimum every
// element of Qp is the same.
type leastSquares struct{ q, p, qp []float64 }

func newLeastSquares(c Coupling, classes int) leastSquares {
	if c != LeastSquares {
		return leastSquares{}
	}
	return leastSquares{make([]float64, classes*classes), make([]float64, classes), make([]float64, classes)}
}

// solve improves one class at a time. Its start, order and tolerance are those of
// the programs whose models it serves, since their answers are not converged.
func (s *leastSquares) solve(dst, odds []float32) {
	const least, tolerance, rounds = 1e-7, 0.005, 100
	n, pair := len(dst), 0
	clear(s.q)
	for i := range n {
		s.p[i] = 1 / float64(n)
		for j := i + 1; j < n; j++ {
			loses := min(max(1/(1+float64(odds[pair])), least), 1-least)
			wins := 1 - loses
			s.q[i*n+i] += loses * loses
			s.q[j*n+j] += wins * wins
			s.q[i*n+j], s.q[j*n+i] = -wins*loses, -wins*loses
			pair++
		}
	}
	for range max(rounds, n) {
		for i := range n {
			s.qp[i] = dot(s.q[i*n:][:n], s.p)
		}
		objective, worst := dot(s.p, s.qp), 0.0
		for _, v := range s.qp {
			worst = max(worst, math.Abs(v-objective))
		}
		if !(worst >= tolerance/float64(n)) {
			break
		}
		for i := range n {
			step := (objective - s.qp[i]) / s.q[i*n+i]
			s.p[i] += step
			addScaled(s.qp, step, s.q[i*n:][:n])
			for j := range n {
				s.p[j] /= 1 + step
				s.qp[j] /= 1 + step
			}
			objective = dot(s.p, s.qp)
		}
	}
	narrow(dst, s.p)
	if math.IsNaN(s.qp[0]) {
		dst[0] = float32(math.NaN()) // As the other couplings pass it on.
	}
}
