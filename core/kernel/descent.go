package kernel

import "math"

// Values that decay step after step would end as denormals, which many
// processors handle a hundred times more slowly. They are cut off before that.
const (
	tinyWeight = 1e-18
	tinyMean   = 1e-25
	tinySquare = 1e-30
)

// An Adam holds the constants of one step of that optimiser.
type Adam struct {
	// Rate and Epsilon include the step's correction for bias.
	Rate, Epsilon float32
	Beta1, Beta2  float32
	// L2 times each weight is added to its gradient.
	L2 float32
}

// A Momentum holds the constants of one step of gradient descent.
type Momentum struct {
	Rate, Momentum float32
	// L2 times each weight is added to its gradient.
	L2 float32
}

var (
	adam     = adamScalar
	momentum = momentumScalar
)

// Step moves w against the gradient, and updates the running mean of the
// gradient and of its square. All are of one shape, and from NewMatrix.
func (a Adam) Step(w, gradient, mean, square Matrix) {
	mustLineUp(w, gradient, mean, square)
	adam(a, rowsOf(w), w.data, gradient.data, mean.data, square.data)
}

// Step adds the gradient to the decayed velocity, and moves w against that.
// All are of one shape, and from NewMatrix.
func (m Momentum) Step(w, gradient, velocity Matrix) {
	mustLineUp(w, gradient, velocity)
	momentum(m, rowsOf(w), w.data, gradient.data, velocity.data)
}

// A rowLayout says which values of a padded matrix are its own.
type rowLayout struct{ end, step, cols int }

func rowsOf(m Matrix) rowLayout { return rowLayout{m.rows * m.rowStep, m.rowStep, m.cols} }

func mustLineUp(all ...Matrix) {
	for i := range all {
		if m := &all[i]; !m.padded || m.rows != all[0].rows || m.cols != all[0].cols {
			panic("kernel: matrices do not line up")
		}
	}
}

func adamScalar(a Adam, rows rowLayout, w, gradient, mean, square []float32) {
	for at := 0; at < rows.end; at += rows.step {
		w := w[at:][:rows.cols]
		gradient, mean, square := gradient[at:][:len(w)], mean[at:][:len(w)], square[at:][:len(w)]
		for i := range w {
			g := gradient[i] + a.L2*w[i]
			mean[i] = flush(a.Beta1*mean[i]+(1-a.Beta1)*g, tinyMean)
			square[i] = a.Beta2*square[i] + tinySquare + (1-a.Beta2)*g*g
			root := float32(math.Sqrt(float64(square[i])))
			w[i] = flush(w[i]-a.Rate*mean[i]/(root+a.Epsilon), tinyWeight)
		}
	}
}

func momentumScalar(m Momentum, rows rowLayout, w, gradient, velocity []float32) {
	for at := 0; at < rows.end; at += rows.step {
		w := w[at:][:rows.cols]
		gradient, velocity := gradient[at:][:len(w)], velocity[at:][:len(w)]
		for i := range w {
			velocity[i] = flush(m.Momentum*velocity[i]+(gradient[i]+m.L2*w[i]), tinyMean)
			w[i] = flush(w[i]-m.Rate*velocity[i], tinyWeight)
		}
	}
}

func flush(x, tiny float32) float32 {
	if math.Float32bits(x)<<1 <= math.Float32bits(tiny)<<1 {
		return 0
	}
	return x
}
