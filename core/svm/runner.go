package svm

// A decider computes the decision values of one kind of model, with scratch
// memory of its own.
type decider interface {
	// decide sets one row of dst for each row of x, of which there are at most
	// as many as the decider was made for.
	decide(dst, x []float32)
	// layer returns the hidden activations of the last single row.
	layer() []float32
}

// A Runner runs one model. It is for one goroutine.
type Runner struct {
	decider   decider
	coupler   coupler
	inputs    int
	decisions []float32
	layers    [1][]float32
}

// batchRows is how many rows a Runner works on at a time. It is enough for the
// matrix kernel to reuse each weight that it fetches from memory.
const batchRows = 48

func newRunner(d decider, inputs, classes int, c Calibration) *Runner {
	return &Runner{
		decider:   d,
		coupler:   newCoupler(c, classes, batchRows),
		inputs:    inputs,
		decisions: make([]float32, batchRows*decisionCount(classes)),
	}
}

// Probabilities sets one row of dst, a value a class, for each row of x. A
// regression gives its values instead.
func (r *Runner) Probabilities(dst, x []float32) {
	classes, pairs := r.coupler.classes, len(r.coupler.Slopes)
	if classes == 1 {
		r.Decisions(dst, x)
		return
	}
	for left := r.countRows(dst, classes, x); left > 0; left -= batchRows {
		rows := min(left, batchRows)
		decisions := r.decisions[:rows*pairs]
		r.decider.decide(decisions, x[:rows*r.inputs])
		r.coupler.probabilities(dst, decisions)
		dst, x = dst[rows*classes:], x[rows*r.inputs:]
	}
}

// Decisions sets one row of dst, a value a pair of classes, for each row of x.
func (r *Runner) Decisions(dst, x []float32) {
	pairs := decisionCount(r.coupler.classes)
	for left := r.countRows(dst, pairs, x); left > 0; left -= batchRows {
		rows := min(left, batchRows)
		r.decider.decide(dst[:rows*pairs], x[:rows*r.inputs])
		dst, x = dst[rows*pairs:], x[rows*r.inputs:]
	}
}

// Layers returns the model's one hidden layer after a call with a single row:
// the kernel activations of an RBF model, or the features of a linear one. It is
// valid until the next call.
func (r *Runner) Layers() [][]float32 {
	r.layers[0] = r.decider.layer()
	return r.layers[:]
}

func (r *Runner) countRows(dst []float32, width int, x []float32) int {
	rows := len(x) / r.inputs
	if len(x) != rows*r.inputs || len(dst) != rows*width {
		panic("svm: lengths do not fit the model")
	}
	return rows
}
