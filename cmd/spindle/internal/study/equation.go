package study

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/spindle-eeg/spindle/core/mlp"
)

// equation3 simulates the paper's regression as its authors' script does, and
// holds out a third. The features are normal, about the given centre.
func equation3(rows, width int, centre float32, seed uint64) *task {
	const informative = 10
	rng := rand.New(rand.NewPCG(seed, uint64(width)))
	coefficients := make([]float64, width)
	for i := range min(width, informative) {
		coefficients[i] = 100 * rng.Float64()
	}
	x, sums := make([]float32, rows*width), make([]float64, rows)
	for row := range sums {
		sums[row] = rng.NormFloat64()
		for i, coefficient := range coefficients {
			v := rng.NormFloat64()
			x[row*width+i], sums[row] = float32(v)+centre, sums[row]+coefficient*v
		}
	}
	top := floats.Max(sums)
	targets := each(sums, func(sum float64) float32 { return float32(math.Exp(sum/top - 1)) })
	cut := rows - rows/3
	return newTask(
		mlp.Data{X: x[:cut*width], Width: width, Outputs: 1, Targets: targets[:cut]},
		mlp.Data{X: x[cut*width:], Width: width, Outputs: 1, Targets: targets[cut:]})
}
