package mlp

import (
	"fmt"
	"math"
	"testing"
)

// naiveObjective is the mean weighted loss and the penalty, from their definitions.
func naiveObjective(layers []Layer, spec Spec, data Data, opts Options) float64 {
	var total, weights, penalty float64
	for row := range data.rows() {
		scores := naiveLayers(layers, spec, data.X[row*data.Width:][:data.Width])[len(layers)-1]
		weight := 1.0
		if opts.ClassWeights != nil {
			weight = opts.ClassWeights[data.Y[row]]
		}
		total, weights = total+weight*naiveLoss(opts.Loss, scores, data, row), weights+weight
	}
	for _, l := range layers {
		for _, w := range l.Weights {
			penalty += opts.L2 / 2 * float64(w) * float64(w)
		}
	}
	return total/weights + penalty
}

func naiveLoss(loss Loss, scores []float64, data Data, row int) (total float64) {
	if loss == CrossEntropy {
		return -math.Log(naiveSoftmax(scores)[data.Y[row]])
	}
	for j, s := range scores {
		switch {
		case data.Targets != nil:
			total += math.Pow(s-float64(data.Targets[row*len(scores)+j]), 2) / float64(len(scores))
		case loss == MSE && j == data.Y[row]:
			total += (s - 1) * (s - 1) / float64(len(scores))
		case loss == MSE:
			total += s * s / float64(len(scores))
		case j != data.Y[row]:
			total += max(0, 1-scores[data.Y[row]]+s)
		}
	}
	return total
}

// One full-batch step of plain descent shows the gradient, which
// must match finite differences.
func TestGradientsNumerically(t *testing.T) {
	classes := blobs(1, 13, 5, 3, 1)
	regression := Data{X: classes.X, Width: 5, Outputs: 3, Targets: noise(2, 13*3)}
	for _, spec := range everySpec {
		for _, loss := range []Loss{CrossEntropy, Hinge, MSE} {
			t.Run(fmt.Sprint(spec, loss), func(t *testing.T) {
				checkGradient(t, spec, classes, Options{Loss: loss, L2: 0.1, ClassWeights: []float64{1, 2, 5}})
			})
		}
		t.Run(fmt.Sprint(spec, "regression"), func(t *testing.T) { checkGradient(t, spec, regression, Options{Loss: MSE}) })
	}
	t.Run("several chunks", func(t *testing.T) {
		checkGradient(t, Spec{Tanh, 0, Softmax}, blobs(1, 2*maxChunk+3, 2, 3, 1), Options{Loss: CrossEntropy})
	})
}

func checkGradient(t *testing.T, spec Spec, data Data, opts Options) {
	opts.Start = randomNetwork(t, spec, data.Width, 9, 4, data.Outputs)
	opts.Optimizer, opts.Rate, opts.Epochs, opts.Batch = SGD, 0.25, 1, math.MaxInt
	trained, report := mustTrain(t, data, opts)
	before, after := opts.Start.Layers(), trained.Layers()
	for n := range before {
		scale := 1.0
		if n == len(before)-1 {
			scale = report.ScoreScale
		}
		for _, pair := range [][2][]float32{{before[n].Weights, after[n].Weights}, {before[n].Bias, after[n].Bias}} {
			for i, w := range pair[0] {
				up, down := w+1e-5, w-1e-5
				pair[0][i] = up
				rise := naiveObjective(before, spec, data, opts)
				pair[0][i] = down
				rise -= naiveObjective(before, spec, data, opts)
				pair[0][i] = w
				got, want := (float64(w)-float64(pair[1][i])/scale)/opts.Rate, rise/(float64(up)-float64(down))
				if math.Abs(got-want) > 1e-5 {
					t.Fatalf("layer %d, parameter %d: gradient %g, want %g", n, i, got, want)
				}
			}
		}
	}
	opts.L2 = 0
	near(t, "loss", []float64{report.Epochs[0].Training.Loss}, []float64{naiveObjective(before, spec, data, opts)}, 1e-5)
}
