package quant

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

const (
	// limit is the largest magnitude of a weight or a scaled input.
	limit = 127
	// MaxInputs is the most inputs that a layer may have.
	MaxInputs = 1 << 17
)

// A Layer is an int8 dense layer, in plain form.
type Layer struct {
	In, Out int
	// Weights has Out rows of In values.
	Weights []int8
	// Scales turns each output's weights back into real numbers.
	Scales []float32
	Bias   []float32
}

// Quantize rounds w, which has out rows of in weights, to int8. Bias has out
// values or is nil.
//
// Each output's scale takes its largest weight to about 127. The low 16 bits of
// a scale are zero, so a file can hold it exactly as a bfloat16.
func Quantize(w, bias []float32, in, out int) (Layer, error) {
	l := Layer{in, out, make([]int8, len(w)), nil, slices.Clone(bias)}
	if err := l.validateShape(); err != nil {
		return Layer{}, err
	}
	if bias == nil {
		l.Bias = make([]float32, out)
	}
	for j := range out {
		row := w[j*in:][:in]
		top := largestMagnitude(row)
		if !isFinite(top) {
			return Layer{}, errNotFinite
		}
		const low = 1<<16 - 1
		scale := math.Float32frombits((math.Float32bits(max(top, tinyTop)/limit) + low) &^ low)
		l.Scales = append(l.Scales, scale)
		for k, v := range row {
			l.Weights[j*in+k] = round(v / scale)
		}
	}
	return l, l.validate()
}

// Calibrate corrects the bias for the error that rounding w gave on average over
// some rows x, so that each output keeps its mean. The rows should be like those
// that the layer will see, and w is what Quantize was given.
func (l *Layer) Calibrate(w, x []float32) error {
	if len(w) != len(l.Weights) || len(x) == 0 || len(x)%l.In != 0 {
		return fmt.Errorf("%d weights and %d inputs do not fit a layer of %d by %d", len(w), len(x), l.Out, l.In)
	}
	if !isFinite(largestMagnitude(x)) {
		return errors.New("a calibration input is NaN or infinite")
	}
	mean := make([]float64, l.In)
	for row := range slices.Chunk(x, l.In) {
		for k, v := range row {
			mean[k] += float64(v) / float64(len(x)/l.In)
		}
	}
	for j, scale := range l.Scales {
		var lost float64
		for k, m := range mean {
			lost += m * (float64(w[j*l.In+k]) - float64(scale)*float64(l.Weights[j*l.In+k]))
		}
		l.Bias[j] += float32(lost)
	}
	return nil
}

// Dequantize returns the real numbers that the weights stand for.
func (l *Layer) Dequantize() []float32 {
	w := make([]float32, len(l.Weights))
	for i, q := range l.Weights {
		w[i] = float32(q) * l.Scales[i/l.In]
	}
	return w
}

var errNotFinite = errors.New("a weight, scale or bias is NaN or infinite")

func (l *Layer) validateShape() error {
	switch {
	case l.In < 1 || l.Out < 1 || len(l.Weights)%l.In != 0 || len(l.Weights)/l.In != l.Out:
		return fmt.Errorf("%d weights do not fit %d inputs and %d outputs", len(l.Weights), l.In, l.Out)
	case l.In > MaxInputs:
		return fmt.Errorf("an int8 layer takes up to %d inputs, not %d", MaxInputs, l.In)
	}
	return nil
}

func (l *Layer) validate() error {
	switch err := l.validateShape(); {
	case err != nil:
		return err
	case len(l.Scales) != l.Out || len(l.Bias) != l.Out:
		return fmt.Errorf("%d scales and %d biases do not fit %d outputs", len(l.Scales), len(l.Bias), l.Out)
	case !isFinite(largestMagnitude(l.Scales)) || !isFinite(largestMagnitude(l.Bias)):
		return errNotFinite
	case slices.Contains(l.Weights, math.MinInt8):
		return errors.New("an int8 weight is -128, and the least allowed is -127")
	}
	return nil
}
