package model

import (
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/kernel"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/svm"
)

// The bounds of the factor on the log-odds, which is the inverse of a temperature.
const (
	leastSharpness = 0.05
	mostSharpness  = 3
)

// caution is how many standard errors are taken off a held-out accuracy.
const caution = 0.75

// calibrate scales the classifier's log-odds so that, on held-out data, the label's
// mean probability is a cautious estimate of the accuracy. No label changes. The
// factor goes into the weights, so quantized and exported models keep it.
func (m *Model) calibrate(p *eval.Predictions) error {
	if m.Target != "" {
		return nil
	}
	classes, accuracy := len(m.Classes), cautiousAccuracy(p, len(m.Classes))
	row, low, high := make([]float32, classes), float64(leastSharpness), float64(mostSharpness)
	for high > 1.005*low {
		middle, confidence := math.Sqrt(low*high), 0.0
		for probabilities := range slices.Chunk(p.Outputs, classes) {
			sharpen(row, probabilities, float32(middle))
			confidence += float64(slices.Max(row))
		}
		if confidence > accuracy*float64(len(p.Items)) {
			high = middle
		} else {
			low = middle
		}
	}
	scaled, err := scaleLogOdds(m.Classifier, float32(low))
	if scaled == nil || err != nil {
		return err
	}
	for probabilities := range slices.Chunk(p.Outputs, classes) {
		sharpen(probabilities, probabilities, float32(low))
	}
	m.Classifier, m.Calibrated = scaled, true
	return nil
}

// cautiousAccuracy is the held-out accuracy less some of its standard error. From
// few units it is uncertain, from a search's own folds it is flattering, and too much
// confidence costs more than too little.
func cautiousAccuracy(p *eval.Predictions, classes int) float64 {
	hits, n := make([]float64, len(p.Items)), float64(len(p.Items))
	for i, item := range p.Items {
		if eval.Label(p.Outputs[i*classes:][:classes]) == item.Class {
			hits[i] = 1
		}
	}
	accuracy, doubt := eval.MeanByUnit(hits, p.Units)
	// Laplace's rule keeps a short perfect record from claiming certainty.
	accuracy = (accuracy*n + 1) / (n + 2)
	// The windows of one stretch of a class are mostly right or wrong together, so a few
	// long ones show little. Half a stretch more is imagined, on which the model guesses.
	_, stretches := countStretches(p.Items)
	guess := 1 / float64(classes)
	accuracy -= (accuracy - guess) / float64(2*stretches+1)
	// A few units may agree by luck, and are never surer than independent items.
	doubt = max(doubt, math.Sqrt(accuracy*(1-accuracy)/n))
	// Doubt takes no more than half of the lead over guessing.
	return max(accuracy-caution*doubt, (accuracy+guess)/2)
}

func sharpen(dst, probabilities []float32, factor float32) {
	for class, p := range probabilities {
		dst[class] = factor * float32(math.Log(max(float64(p), 1e-38)))
	}
	kernel.Softmax(dst, len(dst))
}

// scaleLogOdds returns nil for a quantized classifier.
func scaleLogOdds(c Classifier, factor float32) (Classifier, error) {
	scaled := func(values []float32) []float32 {
		out := make([]float32, len(values))
		kernel.Axpy(out, factor, values)
		return out
	}
	sigmoids := func(c *svm.Calibration) { c.Slopes, c.Offsets = scaled(c.Slopes), scaled(c.Offsets) }
	switch c := c.(type) {
	case *mlp.Network:
		layers := slices.Clone(c.Layers())
		last := &layers[len(layers)-1]
		last.Weights, last.Bias = scaled(last.Weights), scaled(last.Bias)
		return mlp.New(layers, c.Spec())
	case *svm.Linear:
		p := c.Params()
		sigmoids(&p.Calibration)
		return svm.NewLinear(p)
	case *svm.RBF:
		p := c.Params()
		sigmoids(&p.Calibration)
		return svm.NewRBF(p)
	}
	return nil, nil
}
