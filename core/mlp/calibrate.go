package mlp

import (
	"cmp"
	"math"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// calibrate scales a classifier's last layer to give the least cross-entropy, on
// the validation data if there are any. No label changes.
func calibrate(n *Network, training *Data, opts *Options) (*Network, float64, error) {
	data := cmp.Or(opts.Validation, training)
	scores := make([]float32, data.rows()*data.Outputs)
	n.NewRunner().Scores(scores, data.X)

	// The loss is convex in the scale, so bisect on the sign of its slope.
	low, high := 1.0/64, 64.0
	for range 12 {
		if middle := math.Sqrt(low * high); lossSlope(scores, data, opts.ClassWeights, float32(middle)) > 0 {
			high = middle
		} else {
			low = middle
		}
	}
	scale := float32(low)
	n, err := n.Rescale(float64(scale), 0)
	return n, float64(scale), err
}

// lossSlope is the derivative of the total cross-entropy by the scale of the
// scores. As in Platt's method the labels are doubted a little, so that data
// with no errors do not ask for an infinite scale.
func lossSlope(scores []float32, data *Data, classWeights []float64, scale float32) (slope float64) {
	doubt := 1 / float32(data.rows()+2)
	p := make([]float32, data.Outputs)
	for row, class := range data.Y {
		s := scores[row*len(p):][:len(p)]
		clear(p)
		kernel.Axpy(p, scale, s)
		kernel.Softmax(p, len(p))
		for j := range p {
			p[j] -= doubt / float32(len(p))
		}
		p[class] -= 1 - doubt
		weight := 1.0
		if classWeights != nil {
			weight = classWeights[class]
		}
		slope += weight * float64(kernel.Dot(p, s))
	}
	return slope
}
