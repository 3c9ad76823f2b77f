package dsp

import (
	"math"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// BankWindows is the most windows that a FourierBank takes at a time: a whole
// number of vectors, and few enough to stay in the cache.
const BankWindows = 16

// A FourierBank is a Fourier for several windows at once, one to each lane of the
// vectors. Its twiddle factors are part of the second product, which makes it
// several times faster, but its tables grow with the bins times the root of the size.
type FourierBank struct {
	taper []float32
	// Each window is laid out in rows of this width.
	width int
	// columns transforms the columns, into pairs of rows: the first and the middle
	// coefficient, which are real, and then each other's real and imaginary part.
	columns kernel.Matrix
	// pairs has, for each of those pairs, the bins that come from it.
	pairs []bankPair
	// tapered has a row for each window. In the others, the windows are interleaved.
	tapered, samples, parts, result kernel.Matrix
}

type bankPair struct {
	// bins counts from the first.
	bins    []int
	weights kernel.Matrix
}

// NewFourierBank is NewFourier for a bank that takes up to so many windows, or BankWindows if that is less.
func NewFourierBank(taper []float32, size, first, end, windows int) *FourierBank {
	windows = min(windows, BankWindows)
	// This height makes the two products cost about the same. The second takes as
	// long for one window as for all.
	height := 2
	for size%(2*height) == 0 && height*height*len(taper)*windows < 2*(end-first)*size*BankWindows {
		height *= 2
	}
	width := size / height
	rows := (len(taper) + width - 1) / width
	room := func(values int) kernel.Matrix { return kernel.NewMatrix(1, values*windows) }
	f := &FourierBank{
		taper: unitary(taper, size), width: width, columns: kernel.NewMatrix(height, rows), pairs: make([]bankPair, height/2),
		tapered: kernel.NewMatrix(windows, rows*width), samples: room(rows * width), parts: room(size),
		result: kernel.NewMatrix(2*(end-first), windows),
	}
	for n := range rows {
		for k := range height / 2 {
			f.columns.Row(2 * k)[n], f.columns.Row(2*k + 1)[n] = turn(-k*n, height)
		}
		f.columns.Row(1)[n], _ = turn(n, 2)
	}
	for bin := first; bin < end; bin++ {
		pair := &f.pairs[min(bin%height, height-bin%height)%(height/2)]
		pair.bins = append(pair.bins, bin-first)
	}
	for p := range f.pairs {
		f.pairs[p].plan(first, height, width)
	}
	return f
}

func (p *bankPair) plan(first, height, width int) {
	p.weights = kernel.NewMatrix(2*len(p.bins), 2*width)
	for i, bin := range p.bins {
		re, im, k := p.weights.Row(2*i), p.weights.Row(2*i+1), (first+bin)%height
		for n := range width {
			cos, sin := turn(-(first+bin)*n, height*width)
			switch {
			case k == 0:
				re[n], im[n] = cos, sin
			case k == height/2:
				re[width+n], im[width+n] = cos, sin
			case k < height/2:
				re[n], im[n], re[width+n], im[width+n] = cos, sin, -sin, cos
			default: // The column's coefficient is the conjugate of the pair's.
				re[n], im[n], re[width+n], im[width+n] = cos, sin, sin, -cos
			}
		}
	}
}

// Load tapers window i of the next transform.
func (f *FourierBank) Load(i int, window []float32) {
	kernel.Multiply(f.tapered.Row(i)[:len(f.taper)], window, f.taper)
}

// Transform returns a column for each of the first n windows, with the real and
// imaginary part of each of Bins. It can be the right operand of kernel.Mul, until the next call.
func (f *FourierBank) Transform(n int) kernel.Matrix {
	f.samples.Fold(f.tapered.Cols(), n).Copy(f.tapered.Slice(0, n).T())
	height, across := f.columns.Rows(), f.width*n
	kernel.Mul(kernel.View(f.parts.Row(0)[:height*across], across), f.columns, f.samples.Fold(f.columns.Cols(), across), kernel.Matrix{})

	parts, result, row := f.parts.Fold(height*f.width, n), f.result.Narrow(n), 0
	for p := range f.pairs {
		weights := f.pairs[p].weights
		kernel.Mul(result.Slice(row, row+weights.Rows()), weights, parts.Slice(2*p*f.width, 2*(p+1)*f.width), kernel.Matrix{})
		row += weights.Rows()
	}
	return result
}

// Bins lists the bins in the order that Transform gives them, counting from the first.
func (f *FourierBank) Bins() (bins []int) {
	for _, pair := range f.pairs {
		bins = append(bins, pair.bins...)
	}
	return bins
}

// unitary returns a taper with the scale of a unitary transform.
func unitary(taper []float32, size int) []float32 {
	scaled := make([]float32, len(taper))
	kernel.Rescale(scaled, taper, 0, float32(1/math.Sqrt(float64(size))))
	return scaled
}
