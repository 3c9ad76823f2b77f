package mlp

import "github.com/spindle-eeg/spindle/core/kernel"

// batchRows is how many rows go through the layers together.
const batchRows = 64

// A dense runs one layer, with its activation, on some rows.
type dense func(dst, x []float32)

// A Runner holds the workspace for running one network.
type Runner struct {
	softmax bool
	// chain takes a single row, if this processor has a kernel for the whole network.
	chain  kernel.Chain
	shape  *shape
	layers []dense
	// hidden has room for a batch of each hidden layer's outputs.
	hidden [][]float32
	// first holds their outputs for a single row.
	first [][]float32
}

func newRunner(s *shape, layers []dense) *Runner {
	r := &Runner{softmax: s.spec.Output == Softmax, shape: s, layers: layers}
	for _, width := range s.Hidden() {
		outputs := kernel.NewMatrix(1, batchRows*width).Row(0) // It starts on a cache line.
		r.hidden, r.first = append(r.hidden, outputs), append(r.first, outputs[:width:width])
	}
	return r
}

// Probabilities sets each row of dst to the network's output for the same row of
// x: the probability of each class or, if the output is Linear, the scores.
func (r *Runner) Probabilities(dst, x []float32) {
	if r.chain.Run(dst, x, r.softmax) {
		return
	}
	r.run(dst, x, len(r.layers))
	if r.softmax {
		kernel.Softmax(dst, r.shape.Outputs())
	}
}

// Scores is like Probabilities, but stops before any softmax.
func (r *Runner) Scores(dst, x []float32) {
	if !r.chain.Run(dst, x, false) {
		r.run(dst, x, len(r.layers))
	}
}

// Features is like Probabilities, but stops after depth hidden layers, and gives
// that layer's outputs. It makes frozen layers the input to another classifier.
func (r *Runner) Features(dst, x []float32, depth int) {
	if depth < 1 || depth > len(r.hidden) {
		panic("mlp: no such hidden layer")
	}
	r.run(dst, x, depth)
}

// Layers returns each hidden layer's outputs, after a call to Probabilities or
// Scores with a single row. They are overwritten by the next call.
func (r *Runner) Layers() [][]float32 { return r.first }

// run takes x through depth layers.
func (r *Runner) run(dst, x []float32, depth int) {
	widths := r.shape.widths
	in, out := widths[0], widths[depth]
	if len(x) == in && len(dst) == out {
		for i, next := range r.first[:depth-1] {
			r.layers[i](next, x)
			x = next
		}
		r.layers[depth-1](dst, x)
		return
	}
	rows := len(x) / in
	if len(x) != rows*in || len(dst) != rows*out {
		panic("mlp: the lengths of the input and output do not fit the network")
	}
	for lo := 0; lo < rows; lo += batchRows {
		n := min(batchRows, rows-lo)
		values := x[lo*in:][:n*in]
		for i, layer := range r.layers[:depth-1] {
			next := r.hidden[i][:n*widths[i+1]]
			layer(next, values)
			values = next
		}
		r.layers[depth-1](dst[lo*out:][:n*out], values)
	}
}
