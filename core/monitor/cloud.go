package monitor

import (
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// The sizes of a Cloud bound the monitor's time for each window, whatever the model.
const (
	inputDims  = 64
	layerDims  = 32
	maxCentres = 16
)

// A Cloud describes where vectors lay in training, as a mixture of Gaussians
// whose covariances differ only in scale. One centre would span every class and wearer, and
// the empty space between them would pass as familiar.
type Cloud struct {
	// Dims is the length that vectors are first folded to.
	Dims int `json:"dims"`
	// Whitener is the inverse Cholesky factor of the covariance: its lower
	// triangle, row by row.
	Whitener []float32 `json:"-"`
	// Centres holds the whitened centres.
	Centres []float32 `json:"-"`
	// Spreads holds the mean squared distance from each centre. Seizures, for
	// one, scatter more widely than rest.
	Spreads []float32 `json:"-"`
}

func (c *Cloud) valid() bool {
	return c.Dims > 0 && c.Dims <= inputDims && len(c.Whitener) == c.Dims*(c.Dims+1)/2 &&
		len(c.Spreads) > 0 && len(c.Spreads) <= maxCentres && slices.Min(c.Spreads) > 0 && len(c.Centres) == len(c.Spreads)*c.Dims
}

// fold shortens x to the length of dst by adding its pieces together.
func fold(dst, x []float32) {
	clear(dst[copy(dst, x):])
	for from := len(dst); from < len(x); from += len(dst) {
		piece := x[from:min(from+len(dst), len(x))]
		kernel.Axpy(dst[:len(piece)], 1, piece)
	}
}

// nearest finds which of a set of centres is closest to a vector.
type nearest struct {
	// |x − c|² is |x|² + (|c|² − 2c·x), and the bracket is a dense layer.
	excess *kernel.Packed
	scores []float32
}

func newNearest(centres []float32, dims int) nearest {
	count := len(centres) / dims
	weights, bias := make([]float32, len(centres)), make([]float32, count)
	kernel.Axpy(weights, -2, centres)
	for k := range bias {
		centre := centres[k*dims : (k+1)*dims]
		bias[k] = kernel.Dot(centre, centre)
	}
	return nearest{kernel.Pack(weights, bias, dims, count), make([]float32, count)}
}

func (n *nearest) find(x []float32) (centre int, squared float32) {
	n.excess.Dense(n.scores, x, kernel.Identity)
	length := kernel.Dot(x, x)
	// Magnitudes order as their bits do, so with the centre's number in the
	// lowest bits the search needs no branch.
	const sign, number = 1 << 31, maxCentres - 1
	lowest := uint32(math.MaxUint32)
	for k, score := range n.scores {
		lowest = min(lowest, math.Float32bits(score+length)&^(sign|number)|uint32(k))
	}
	return int(lowest & number), math.Float32frombits(lowest &^ number)
}

// A gauge measures distances from a Cloud.
type gauge struct {
	whiten              *kernel.Packed
	centres             nearest
	spreads             []float32
	wide, folded, white []float32
}

func newGauge(c *Cloud) gauge {
	return gauge{
		whiten:  packTriangle(c.Whitener, c.Dims),
		centres: newNearest(c.Centres, c.Dims),
		spreads: c.Spreads,
		wide:    make([]float32, 8*c.Dims),
		folded:  make([]float32, c.Dims),
		white:   make([]float32, c.Dims),
	}
}

func packTriangle(triangle []float32, dims int) *kernel.Packed {
	square := make([]float32, dims*dims)
	for row := range dims {
		copy(square[row*dims:], triangle[row*(row+1)/2:][:row+1])
	}
	return kernel.Pack(square, nil, dims, dims)
}

// distance is the Mahalanobis distance to the nearest centre, scaled so that
// it is about 1 for training data.
func (g *gauge) distance(x []float32) float32 {
	// A wide row is folded twice, since long pieces are added faster.
	if len(x) > 2*len(g.wide) {
		fold(g.wide, x)
		x = g.wide
	}
	if len(x) != len(g.folded) {
		fold(g.folded, x)
		x = g.folded
	}
	g.whiten.Dense(g.white, x, kernel.Identity)
	centre, squared := g.centres.find(g.white)
	if squared /= g.spreads[centre]; !(squared <= math.MaxFloat32) {
		squared = math.MaxFloat32 // overflow is as far away as can be, and JSON has no NaN
	}
	return float32(math.Sqrt(float64(squared)))
}
