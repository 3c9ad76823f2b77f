package mlp

import (
	"math"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// A lossFunc returns the loss of one row of data, and sets gradient to its
// derivative by each of the row's scores.
type lossFunc func(gradient, scores []float32, data *Data, row int) float32

var losses = map[Loss]lossFunc{CrossEntropy: crossEntropy, Hinge: hinge, MSE: squaredError}

// negligible is a probability too small to learn from. Dropping it keeps
// denormals out of the backward pass.
const negligible = 1e-12

func crossEntropy(gradient, scores []float32, data *Data, row int) float32 {
	copy(gradient, scores)
	kernel.Softmax(gradient, len(gradient))
	// The true class's probability may underflow, but the top one's cannot.
	class, top := data.Y[row], argmax(scores)
	loss := scores[top] - scores[class] - float32(math.Log(float64(gradient[top])))
	for j, p := range gradient {
		if p < negligible {
			gradient[j] = 0
		}
	}
	gradient[class]--
	return loss
}

func hinge(gradient, scores []float32, data *Data, row int) (loss float32) {
	class := data.Y[row]
	clear(gradient)
	for j, s := range scores {
		// A NaN counts as a shortfall, so that it reaches the loss.
		if shortfall := 1 - scores[class] + s; j != class && !(shortfall <= 0) {
			loss += shortfall
			gradient[j]++
			gradient[class]--
		}
	}
	return loss
}

func squaredError(gradient, scores []float32, data *Data, row int) (loss float32) {
	copy(gradient, scores)
	if data.isRegression() {
		kernel.Axpy(gradient, -1, data.Targets[row*len(scores):][:len(scores)])
	} else {
		gradient[data.Y[row]]--
	}
	n := float32(len(scores))
	for j, e := range gradient {
		loss += e * e / n
		gradient[j] = 2 * e / n
	}
	return loss
}

func argmax(x []float32) (top int) {
	for i, v := range x {
		if v > x[top] {
			top = i
		}
	}
	return top
}
