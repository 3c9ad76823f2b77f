package svm

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// ripples returns a noisy, smooth function of the first three features.
func ripples(seed uint64, rows, width int) *dataset.Table {
	data, random := blobs(seed, rows, width, 1, 0), rand.New(rand.NewPCG(seed, 3))
	for row := range rows {
		x := data.Row(row)
		data.Values = append(data.Values, float32(math.Sin(2*float64(x[0]))+0.2*random.NormFloat64())+x[1]/2-x[2]/3+0.3)
	}
	return data
}

// TestRBFRegressionIsOptimal checks the Karush-Kuhn-Tucker conditions from the
// model alone, on problems of one block, of several, and large enough to shrink.
func TestRBFRegressionIsOptimal(t *testing.T) {
	for _, c := range []struct {
		rows int
		opts Options
	}{{3, Options{C: 0.01, Epsilon: 0.1}}, {200, Options{C: 1, Epsilon: 0.5}}, {700, Options{C: 1, Epsilon: 1e-6}}, {2000, Options{C: 30, Epsilon: 0.2}}} {
		data := ripples(1, c.rows, 3)
		m, _ := mustTrain(t, TrainRBFSVR, data, c.opts)
		p, v, sum := m.Params(), 0, 0.0
		for row, got := range probabilities(m, data.X) {
			beta := 0.0
			if v < m.SupportVectors() && slices.Equal(p.Vectors[v*3:][:3], data.Row(row)) {
				beta, v = float64(p.Coefficients[v]), v+1
			}
			sum += beta
			const slack = 2e-3
			miss := float64(data.Values[row] - got)
			outside := math.Abs(beta) < c.opts.C*(1-1e-6) && math.Abs(miss) > c.opts.Epsilon+slack
			inside := beta != 0 && miss*math.Copysign(1, beta) < c.opts.Epsilon-slack
			if outside || inside || math.Abs(beta) > c.opts.C {
				t.Errorf("%d rows: row %d has β = %g and misses by %g", c.rows, row, beta, miss)
			}
		}
		if math.Abs(sum) > 1e-3 {
			t.Errorf("%d rows: Σβ = %g", c.rows, sum)
		}
	}
}

func TestRegressionsOfAConstantAndRescaled(t *testing.T) {
	data := ripples(1, 50, 3)
	linear, _ := mustTrain(t, TrainLinearSVR, data, Options{})
	rbf, _ := mustTrain(t, TrainRBFSVR, data, Options{})
	bigLinear, _ := linear.Rescale(20, 50)
	bigRBF, _ := rbf.Rescale(20, 50)
	for small, big := range map[model]model{linear: bigLinear, rbf: bigRBF} {
		want := probabilities(small, data.X)
		for row, got := range probabilities(big, data.X) {
			if math.Abs(float64(got-20*want[row]-50)) > 1e-3 {
				t.Fatalf("%T: %g became %g", small, want[row], got)
			}
		}
	}
	data.Values = slices.Repeat([]float32{7}, 50)
	rbf, _ = mustTrain(t, TrainRBFSVR, data, Options{})
	if got := probabilities(rbf, data.Row(0))[0]; got != 7 {
		t.Errorf("a constant of 7 is learnt as %g", got)
	}
}

func TestRegressionsRefuseBadValues(t *testing.T) {
	data := ripples(1, 5, 3)
	data.Values[3] = float32(math.NaN())
	if _, _, err := TrainRBFSVR(t.Context(), data, Options{}); !strings.Contains(fmt.Sprint(err), "row 4") {
		t.Errorf("NaN gave %v", err)
	}
	data.Values = nil
	if _, _, err := TrainLinearSVR(t.Context(), data, Options{}); !strings.Contains(fmt.Sprint(err), "a value for each") {
		t.Errorf("no values gave %v", err)
	}
}
