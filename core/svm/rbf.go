package svm

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// Expansion says how support vectors add up to decision values. Its layout is
// that of a LIBSVM model. A regression has one count, one row of coefficients, one
// Rho and no Calibration.
type Expansion struct {
	// Gamma is γ in the kernel exp(−γ·|x − v|²).
	Gamma float32
	// Counts holds each class's number of vectors, which come class by class.
	Counts []int
	// Coefficients has one row fewer than there are classes, and a column for
	// each vector. A vector of class i has its weight against class j in row j
	// if j < i, and otherwise in row j−1.
	Coefficients []float32
	// Rho is subtracted from each pair's weighted sum.
	Rho []float32
	Calibration
}

// vectors returns the number of support vectors.
func (e Expansion) vectors() int {
	total := 0
	for _, n := range e.Counts {
		total += n
	}
	return total
}

func (e Expansion) validate() error {
	classes := len(e.Counts)
	if err := e.Calibration.validate(classes); err != nil {
		return err
	}
	if !(e.Gamma > 0 && e.Gamma <= math.MaxFloat32) {
		return fmt.Errorf("the SVM's gamma is %g, and must be a positive number", e.Gamma)
	}
	for _, n := range e.Counts {
		if n < 0 || n > min(len(e.Coefficients), math.MaxInt/MaxClasses) {
			return fmt.Errorf("the SVM claims %d support vectors for a class", n)
		}
	}
	if e.vectors() == 0 {
		return errors.New("the SVM has no support vectors")
	}
	if err := checkValues("coefficients", e.Coefficients, max(classes-1, 1), e.vectors()); err != nil {
		return err
	}
	return checkValues("biases", e.Rho, decisionCount(classes), 1)
}

// opponentRow returns the row of Coefficients for class against opponent.
func opponentRow(class, opponent int) int {
	if opponent > class {
		return opponent - 1
	}
	return opponent
}

// Linear returns the model that the expansion makes with a linear kernel. add
// adds weight times one of the vectors to sums.
func (e Expansion) Linear(inputs int, add func(sums []float64, vector int, weight float64)) (*Linear, error) {
	e.Gamma = 1 // It is not used.
	if err := e.validate(); err != nil {
		return nil, err
	}
	classes, total := len(e.Counts), e.vectors()
	p := LinearParams{Inputs: inputs, Classes: classes, Pairwise: classes > 1, Bias: rescaled(e.Rho, -1, 0), Calibration: e.Calibration}
	p.Weights = make([]float32, len(e.Rho)*inputs)
	starts := []int{0}
	for class, count := range e.Counts {
		starts = append(starts, starts[class]+count)
	}
	// The terms are large and nearly cancel, so the sums are in double precision.
	sums := make([]float64, inputs)
	addClass := func(class, row int) {
		for v := starts[class]; v < starts[class+1]; v++ {
			add(sums, v, float64(e.Coefficients[row*total+v]))
		}
	}
	if classes == 1 {
		addClass(0, 0)
		narrow(p.Weights, sums)
	}
	for i := range classes {
		for j := i + 1; j < classes; j++ {
			clear(sums)
			addClass(i, opponentRow(i, j))
			addClass(j, opponentRow(j, i))
			narrow(p.Weights[pairIndex(i, j, classes)*inputs:][:inputs], sums)
		}
	}
	return NewLinear(p)
}

// RBFParams are the plain numbers of an RBF model.
type RBFParams struct {
	Inputs int
	// Vectors holds one row of Inputs values for each support vector.
	Vectors []float32
	Expansion
}

// RBF is a one-against-one SVM with a Gaussian kernel.
type RBF struct {
	params RBFParams
	space  space
	packed []*kernel.Packed
}

// NewRBF checks p and returns its model.
func NewRBF(p RBFParams) (*RBF, error) {
	if p.Inputs < 1 {
		return nil, errNoInputs
	}
	if err := p.validate(); err != nil {
		return nil, err
	}
	if err := checkValues("support vectors", p.Vectors, p.vectors(), p.Inputs); err != nil {
		return nil, err
	}
	m := &RBF{params: p, space: newSpace(p.Vectors, p.Inputs, p.Gamma)}
	var placed points
	for _, r := range splitRuns(p.vectors()) {
		m.space.placeAll(&placed, p.Vectors[r.start*p.Inputs:r.end*p.Inputs])
		m.packed = append(m.packed, placed.pack())
	}
	if slices.Contains(m.packed, nil) {
		return nil, errTooLarge
	}
	return m, nil
}

var errTooLarge = errors.New("distances overflow with this gamma: scale the features, or lower gamma")

// Params returns the model's numbers, which must not be changed.
func (m *RBF) Params() RBFParams { return m.params }

// Inputs returns the number of features in a row.
func (m *RBF) Inputs() int { return m.params.Inputs }

// Outputs returns the number of classes, or 1 for a regression.
func (m *RBF) Outputs() int { return len(m.params.Counts) }

// SupportVectors returns the number of support vectors.
func (m *RBF) SupportVectors() int { return m.params.vectors() }

// NewRunner returns a Runner for the model.
func (m *RBF) NewRunner() *Runner {
	var products []product
	for _, packed := range m.packed {
		products = append(products, floatProduct(packed))
	}
	return newRBFRunner(m.params.Expansion, m.space, products)
}

// A run is a range of vectors that is handled at once.
type run struct{ start, end int }

// runLength keeps the kernel values of a batch in the processor's cache.
const runLength = 384

func splitRuns(n int) []run {
	var runs []run
	for start := 0; start < n; start += runLength {
		runs = append(runs, run{start, min(start+runLength, n)})
	}
	return runs
}

type rbfDecider struct {
	Expansion
	space space
	// runs and products have an entry for each run of the total vectors.
	runs     []run
	products []product
	total    int

	rows   points
	values []float32
	// sums holds the decision values so far. One class's terms can add up to 10⁵
	// before the other's cancel them, which float32 would not survive.
	sums []float64
}

func newRBFRunner(e Expansion, s space, products []product) *Runner {
	d := &rbfDecider{Expansion: e, space: s, runs: splitRuns(e.vectors()), products: products, total: e.vectors()}
	d.rows.resize(batchRows, len(s.origin))
	d.values = make([]float32, max(d.total, batchRows*d.runs[0].end))
	d.sums = make([]float64, batchRows*len(e.Rho))
	return newRunner(d, len(s.origin), len(e.Counts), e.Calibration)
}

func (d *rbfDecider) layer() []float32 { return d.values[:d.total] }

func (d *rbfDecider) decide(dst, x []float32) {
	pairs := len(d.Rho)
	rows, sums := len(dst)/pairs, d.sums[:len(dst)]
	for i := range rows {
		for p, rho := range d.Rho {
			sums[i*pairs+p] = -float64(rho)
		}
	}
	d.space.placeAll(&d.rows, x)
	for index, r := range d.runs {
		// A single row keeps all its kernel values, as the layer.
		values := d.values[r.start:r.end]
		if rows > 1 {
			values = d.values[:rows*(r.end-r.start)]
		}
		d.rows.kernelRows(values, d.products[index])
		d.accumulate(sums, values, r)
	}
	for i, sum := range sums {
		dst[i] = float32(sum)
	}
}

// accumulate adds to each row of dst the share of one run of vectors.
func (d *rbfDecider) accumulate(dst []float64, values []float32, r run) {
	classes, pairs, width := len(d.Counts), len(d.Rho), r.end-r.start
	if classes == 1 {
		for i := range dst {
			dst[i] += kernel.PreciseDot(d.Coefficients[r.start:r.end], values[i*width:][:width])
		}
		return
	}
	classEnd := 0
	for class, count := range d.Counts {
		classEnd += count
		start, end := max(classEnd-count, r.start), min(classEnd, r.end)
		for opponent := 0; start < end && opponent < classes; opponent++ {
			if opponent == class {
				continue
			}
			pair := pairIndex(min(class, opponent), max(class, opponent), classes)
			weights := d.Coefficients[opponentRow(class, opponent)*d.total:][start:end]
			for i := range len(dst) / pairs {
				dst[i*pairs+pair] += kernel.PreciseDot(weights, values[i*width+start-r.start:][:end-start])
			}
		}
	}
}
