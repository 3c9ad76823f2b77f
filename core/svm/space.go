package svm

import (
	"math"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// A space maps rows to points u for which the RBF kernel is
//
//	exp(u·v − |u|²/2 − |v|²/2),
//
// so that a block of kernel values is one matrix product and one exponential.
// The points are centred, since far from the origin those three terms would
// cancel away the precision of a float32.
type space struct {
	scale float32
	// origin is where the zero row lands.
	origin []float32
}

// newSpace returns the space for gamma that centres the rows of x.
func newSpace(x []float32, width int, gamma float32) space {
	// Any point among the rows will do, so the mean of a sample is enough.
	const sample = 256
	rows := len(x) / width
	stride := 1 + rows/sample
	s := space{float32(math.Sqrt(2 * float64(gamma))), make([]float32, width)}
	share := -s.scale / float32((rows+stride-1)/stride)
	for row := 0; row < rows; row += stride {
		kernel.Axpy(s.origin, share, x[row*width:][:width])
	}
	return s
}

// place sets point to the image of row, and returns −|point|²/2.
func (s space) place(point, row []float32) float32 {
	copy(point, s.origin)
	kernel.Axpy(point, s.scale, row)
	return -kernel.Dot(point, point) / 2
}

// points are rows placed in a space.
type points struct {
	x []float32
	// shifts holds −|u|²/2 for each point u.
	shifts []float32
}

// placeAll replaces p with the images of the rows of x.
func (s space) placeAll(p *points, x []float32) {
	width := len(s.origin)
	p.resize(len(x)/width, width)
	for i := range p.shifts {
		p.shifts[i] = s.place(p.x[i*width:][:width], x[i*width:][:width])
	}
}

// placeSome replaces p with the images of the given rows of x.
func (s space) placeSome(p *points, x []float32, rows []int32) {
	width := len(s.origin)
	p.resize(len(rows), width)
	for i, row := range rows {
		p.shifts[i] = s.place(p.x[i*width:][:width], x[int(row)*width:][:width])
	}
}

func (p *points) resize(count, width int) {
	p.x, p.shifts = resized(p.x, count*width), resized(p.shifts, count)
}

// pack lays the points out as the columns of kernel blocks. It returns nil if
// their squared lengths overflowed.
func (p *points) pack() *kernel.Packed {
	if kernel.FirstNonFinite(p.shifts) >= 0 {
		return nil
	}
	return kernel.Pack(p.x, p.shifts, len(p.x)/len(p.shifts), len(p.shifts))
}

// A product is a dense layer without an activation, in float32 or int8.
type product func(dst, x []float32)

func floatProduct(p *kernel.Packed) product {
	return func(dst, x []float32) { p.Dense(dst, x, kernel.Identity) }
}

// kernelRows sets dst to the kernel between each point and each column.
func (p *points) kernelRows(dst []float32, columns product) {
	columns(dst, p.x)
	width := len(dst) / len(p.shifts)
	for i, shift := range p.shifts {
		row := dst[i*width:][:width]
		kernel.Gaussian(row, row, shift)
	}
}

// resized returns a slice of length n and any content, reusing s if it can.
func resized[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, max(n, 2*cap(s)))
	}
	return s[:n]
}
