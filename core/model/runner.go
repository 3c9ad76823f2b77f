package model

import "github.com/spindle-eeg/spindle/core/features"

// A batch is scaled a piece at a time, so that it stays in cache. The number of
// rows is a multiple of every kernel's tile.
const (
	batchRows   = 96
	batchValues = 1 << 18
)

// A Runner takes features to probabilities or values, on one goroutine.
type Runner struct {
	mapper         *features.Mapper
	classifier     classifierRunner
	width, outputs int
	inputs         []float32
}

// NewRunner returns a runner for a valid model.
func (m *Model) NewRunner() *Runner { return m.newRunner(batchRows) }

// newRunner takes at most that many rows at a time. Room for a batch can be far larger than the model.
func (m *Model) newRunner(rows int) *Runner {
	width := m.Width()
	return &Runner{
		mapper:     m.Transform.NewMapper(),
		classifier: kindOf(m.Classifier).newRunner(m.Classifier),
		width:      width,
		outputs:    m.Classifier.Outputs(),
		inputs:     make([]float32, width*max(1, min(rows, batchValues/width))),
	}
}

// Probabilities writes a probability for each class, for each of one or many
// rows of features.
func (r *Runner) Probabilities(dst, rows []float32) { r.run(dst, rows) }

// Values writes a regression's value for each of one or many rows of features.
func (r *Runner) Values(dst, rows []float32) { r.run(dst, rows) }

func (r *Runner) run(dst, rows []float32) {
	if len(rows)*r.outputs != len(dst)*r.width {
		panic("model: the rows and the destination do not match the model's width and outputs")
	}
	for len(rows) > len(r.inputs) {
		outputs := len(r.inputs) / r.width * r.outputs
		r.run(dst[:outputs], rows[:len(r.inputs)])
		dst, rows = dst[outputs:], rows[len(r.inputs):]
	}
	inputs := r.inputs[:len(rows)]
	r.mapper.Map(inputs, rows)
	r.classifier.Probabilities(dst, inputs)
}

// Layers returns the activations that the last single row gave: an MLP's hidden
// layers, an RBF SVM's kernel values, or a linear SVM's inputs. They are valid
// until the next call.
func (r *Runner) Layers() [][]float32 { return r.classifier.Layers() }
