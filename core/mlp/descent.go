package mlp

import (
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/kernel"
)

const (
	adamBeta1, adamBeta2, adamEpsilon = 0.9, 0.999, 1e-8
	// pieceSize is about how many weights take their gradient and their step
	// together, so that the gradient never leaves the smallest cache.
	pieceSize = 4096
	// pieceRows divides the rows of a piece. Their transposes then fill whole
	// cache lines, which no other thread writes.
	pieceRows = 16
	// tasksPerThread lets threads that fall behind be made up for.
	tasksPerThread = 8
)

// A descent turns the deltas of a chunk into changes of the weights.
type descent struct {
	opts  *Options
	tasks [][]piece
	steps int

	adam     kernel.Adam
	momentum kernel.Momentum
	// The chunk's number of rows, and whether it starts and ends its batch.
	rows        int
	first, last bool
}

// A piece is some rows of one layer's parameters, with all that their step needs.
type piece struct {
	parameters, gradient, mean, square kernel.Matrix
	// input has a column for each row of parameters; for the biases it is all ones.
	input, delta kernel.Matrix
	// transposed, unless empty, is kept equal to the transposed parameters.
	transposed kernel.Matrix
	isBias     bool
}

func newDescent(opts *Options, layers []*trainedLayer, threads int) descent {
	var pieces []piece
	for _, l := range layers[opts.Frozen:] {
		in := l.input.Cols()
		rows := max(1, pieceSize/pieceRows/l.output.Cols()) * pieceRows
		for lo := 0; lo < in; lo += rows {
			hi := min(lo+rows, in)
			p := piece{parameters: l.parameters.Slice(lo, hi), input: l.input.Columns(lo, hi), delta: l.delta}
			if l.transposed.Rows() > 0 {
				p.transposed = l.transposed.Columns(lo, hi)
			}
			pieces = append(pieces, p)
		}
		ones := kernel.View(slices.Repeat([]float32{1}, l.input.Rows()), 1)
		pieces = append(pieces, piece{parameters: l.bias(), input: ones, delta: l.delta, isBias: true})
	}
	perTask := len(pieces)
	if threads > 1 {
		perTask = max(1, len(pieces)/(threads*tasksPerThread))
	}
	d := descent{opts: opts, tasks: slices.Collect(slices.Chunk(pieces, perTask))}
	for _, task := range d.tasks {
		d.allocate(task)
	}
	return d
}

// allocate gives the pieces of one task their workspace.
func (d *descent) allocate(task []piece) {
	var gradient kernel.Matrix
	for i := range task {
		p := &task[i]
		rows, cols := p.parameters.Rows(), p.parameters.Cols()
		// A gradient that is used at once can be overwritten by the next piece's.
		if d.opts.Batch > maxChunk || gradient.Rows() < rows || gradient.Cols() != cols {
			gradient = kernel.NewMatrix(rows, cols)
		}
		p.gradient, p.mean = gradient.Slice(0, rows), kernel.NewMatrix(rows, cols)
		if d.opts.Optimizer == Adam {
			p.square = kernel.NewMatrix(rows, cols)
		}
	}
}

// nextStep sets the optimiser's constants for a new batch.
func (d *descent) nextStep(rate float64) {
	d.steps++
	meanBias := 1 - math.Pow(adamBeta1, float64(d.steps))
	rootBias := math.Sqrt(1 - math.Pow(adamBeta2, float64(d.steps)))
	d.adam = kernel.Adam{
		Rate: float32(rate * rootBias / meanBias), Epsilon: float32(adamEpsilon * rootBias),
		Beta1: adamBeta1, Beta2: adamBeta2,
	}
	d.momentum = kernel.Momentum{Rate: float32(rate), Momentum: float32(d.opts.Momentum)}
}

func (d *descent) nextChunk(rows int, first, last bool) { d.rows, d.first, d.last = rows, first, last }

// run does one task for the present chunk.
func (d *descent) run(_, task int) {
	for i := range d.tasks[task] {
		p := &d.tasks[task][i]
		var earlier kernel.Matrix
		if !d.first {
			earlier = p.gradient
		}
		kernel.Mul(p.gradient, p.input.Slice(0, d.rows).T(), p.delta.Slice(0, d.rows), earlier)
		if d.last {
			d.step(p)
		}
	}
}

func (d *descent) step(p *piece) {
	adam, momentum := d.adam, d.momentum
	if !p.isBias {
		adam.L2, momentum.L2 = float32(d.opts.L2), float32(d.opts.L2)
	}
	if d.opts.Optimizer == Adam {
		adam.Step(p.parameters, p.gradient, p.mean, p.square)
	} else {
		momentum.Step(p.parameters, p.gradient, p.mean)
	}
	if p.transposed.Rows() > 0 {
		p.transposed.Copy(p.parameters.T())
	}
}
