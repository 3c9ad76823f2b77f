package train

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// PCAShare is the share of the variance that sets a hidden layer's width in
// Su and Bai's rule.
const PCAShare = 0.999

// maxPCAWidth bounds a PCA, whose time is cubic in the width.
const maxPCAWidth = 2500

// A PCA holds the principal components of some rows, the largest first.
type PCA struct {
	Mean      []float64
	Variances []float64
	// axes has a column for each component, the smallest first.
	axes mat.Dense
}

// NewPCA analyses rows of the given width, as they are: it does not scale them.
func NewPCA(x []float32, width int) (*PCA, error) {
	if width < 1 || len(x) < 2*width {
		return nil, errFewRows
	}
	p := &PCA{Mean: columnMeans(x, width)}
	if err := p.analyse(x, true); err != nil {
		return nil, err
	}
	return p, nil
}

var errFewRows = errors.New("PCA needs at least two rows")

// pcaWidth is the number of components that hold PCAShare of the rows' variance.
func pcaWidth(x []float32, width int) (int, error) {
	rows := len(x) / width
	if rows < 2 {
		return 0, errFewRows
	}
	p := &PCA{Mean: columnMeans(x, width)}
	if rows < width {
		// The products of the centred rows have the same spectrum, in a smaller matrix.
		transposed := make([]float32, len(x))
		for i, v := range x {
			transposed[i%width*rows+i/width] = v - float32(p.Mean[i%width])
		}
		x, p.Mean = transposed, make([]float64, rows)
	}
	err := p.analyse(x, false)
	return p.Components(PCAShare), err
}

func columnMeans(x []float32, width int) []float64 {
	means := make([]float64, width)
	for i, v := range x {
		means[i%width] += float64(v)
	}
	floats.Scale(1/float64(len(x)/width), means)
	return means
}

// analyse finds the rows' variances about the mean and, if asked, their axes.
func (p *PCA) analyse(x []float32, axes bool) error {
	width := len(p.Mean)
	if width > maxPCAWidth {
		return errors.New("PCA takes at most 2500 features; use fewer channels, or give the hidden width as a number")
	}
	// A block at a time, so that there is never a float64 copy of all the rows.
	const blockRows = 256
	covariance := mat.NewSymDense(width, nil)
	centred := make([]float64, blockRows*width)
	for block := range slices.Chunk(x, len(centred)) {
		for i, v := range block {
			centred[i] = float64(v) - p.Mean[i%width]
		}
		blas64.Syrk(blas.Trans, 1/float64(len(x)/width-1),
			blas64.General{Rows: len(block) / width, Cols: width, Stride: width, Data: centred}, 1, covariance.RawSymmetric())
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(covariance, axes) {
		return errors.New("PCA failed: the rows hold values that are not finite")
	}
	p.Variances = eigen.Values(nil)
	slices.Reverse(p.Variances)
	if axes {
		eigen.VectorsTo(&p.axes)
	}
	return nil
}

// Components is the fewest components that hold the given share of the variance.
func (p *PCA) Components(share float64) int {
	missing := share * floats.Sum(p.Variances)
	for i, variance := range p.Variances {
		if missing -= variance; missing <= 0 {
			return i + 1
		}
	}
	return len(p.Variances)
}

// Project writes a row's first len(dst) coordinates.
func (p *PCA) Project(dst []float64, row []float32) {
	clear(dst)
	for j, v := range row {
		axes := p.axes.RawRowView(j)
		for k := range dst {
			dst[k] += (float64(v) - p.Mean[j]) * axes[len(axes)-1-k]
		}
	}
}
