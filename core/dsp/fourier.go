package dsp

import (
	"math"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// A Fourier gives some of the Fourier coefficients of tapered, real windows.
//
// It is the four-step transform, whose two halves are matrix products: the window
// is laid out in rows, its columns are transformed, each value is turned by a
// twiddle factor, and the rows are transformed. That does more arithmetic than a
// radix-2 transform, but all of it at the speed of kernel.Mul.
type Fourier struct {
	taper []float32
	// padded is the window, and samples the same in rows.
	padded  []float32
	samples kernel.Matrix
	// columns transforms the columns, into real parts above imaginary ones.
	columns, parts kernel.Matrix
	cos, sin       kernel.Matrix
	// Each of these holds one product of a part and a twiddle factor.
	real, imag, scratch kernel.Matrix
	// fromReal and fromImag transform the rows, into pairs of real and imaginary parts.
	fromReal, fromImag, result kernel.Matrix
	bins                       []binPlace
}

// A binPlace says where a coefficient is in the result. The sign of its imaginary
// part is -1 if that is the coefficient of the negative frequency.
type binPlace struct {
	at   int32
	sign float32
}

// FourierSize returns the least size that suits a window's length.
func FourierSize(length int) int {
	step := 1 << (math.Ilogb(float64(length))/2 + 1)
	return (length + step - 1) / step * step
}

// NewFourier returns the transform of windows as long as the taper, padded with
// zeros to size, for the bins from first up to end. It is unitary: the squares of
// all the bins would sum to those of the tapered samples. The size should be
// from FourierSize or a power of two, and end at most half of it, plus one.
func NewFourier(taper []float32, size, first, end int) *Fourier {
	// This height makes the two products cost about the same.
	height := 1
	for size%(2*height) == 0 && height*height*len(taper) < 2*end*size {
		height *= 2
	}
	width, half := size/height, height/2+1
	rows := (len(taper) + width - 1) / width
	f := &Fourier{
		taper: unitary(taper, size), padded: make([]float32, rows*width), samples: kernel.NewMatrix(rows, width),
		columns: kernel.NewMatrix(2*half, rows), parts: kernel.NewMatrix(2*half, width),
		cos: kernel.NewMatrix(half, width), sin: kernel.NewMatrix(half, width),
		real: kernel.NewMatrix(half, width), imag: kernel.NewMatrix(half, width), scratch: kernel.NewMatrix(half, width),
	}
	for k := range half {
		for n := range rows {
			f.columns.Row(k)[n], f.columns.Row(half + k)[n] = turn(-k*n, height)
		}
		for n := range width {
			f.cos.Row(k)[n], f.sin.Row(k)[n] = turn(-k*n, size)
		}
	}
	f.planRows(height, first, end)
	return f
}

// planRows prepares the second half. Row k of the result holds the bins
// k + m·height, for m from -reach up to reach.
func (f *Fourier) planRows(height, first, end int) {
	width, reach := f.samples.Cols(), (end-1+height/2)/height+1
	f.fromReal, f.fromImag = kernel.NewMatrix(width, 4*reach), kernel.NewMatrix(width, 4*reach)
	f.result = kernel.NewMatrix(f.real.Rows(), 4*reach)
	for n := range width {
		for m := range 2 * reach {
			cos, sin := turn((reach-m)*n, width)
			copy(f.fromReal.Row(n)[2*m:], []float32{cos, sin})
			copy(f.fromImag.Row(n)[2*m:], []float32{-sin, cos})
		}
	}
	stride := len(f.result.Values()) / f.result.Rows()
	for bin := first; bin < end; bin++ {
		k, m, sign := bin%height, bin/height, float32(1)
		if k > height/2 {
			k, m, sign = height-k, -m-1, -1
		}
		f.bins = append(f.bins, binPlace{int32(k*stride + 2*(m+reach)), sign})
	}
}

// turn returns the cosine and sine of so many parts of a circle.
func turn(parts, whole int) (cos, sin float32) {
	s, c := math.Sincos(2 * math.Pi * float64(parts%whole) / float64(whole))
	return float32(c), float32(s)
}

// Transform writes each bin's real and imaginary part.
func (f *Fourier) Transform(dst, window []float32) {
	kernel.Multiply(f.padded[:len(f.taper)], window, f.taper)
	f.samples.Copy(kernel.View(f.padded, f.samples.Cols()))
	kernel.Mul(f.parts, f.columns, f.samples, kernel.Matrix{})

	parts := f.parts.Values()
	re, im := parts[:len(parts)/2], parts[len(parts)/2:]
	f.twiddle(f.real.Values(), re, im, -1)
	f.twiddle(f.imag.Values(), im, re, 1)
	kernel.Mul(f.result, f.real, f.fromReal, kernel.Matrix{})
	kernel.Mul(f.result, f.imag, f.fromImag, f.result)

	result := f.result.Values()
	dst = dst[:2*len(f.bins)]
	for i, bin := range f.bins {
		dst[2*i], dst[2*i+1] = result[bin.at], bin.sign*result[bin.at+1]
	}
}

// twiddle sets dst to a·cos + sign·b·sin.
func (f *Fourier) twiddle(dst, a, b []float32, sign float32) {
	kernel.Multiply(dst, a, f.cos.Values())
	kernel.Multiply(f.scratch.Values(), b, f.sin.Values())
	kernel.Axpy(dst, sign, f.scratch.Values())
}
