package kernel

import (
	"slices"
	"sync/atomic"
)

const (
	// maxLoose is the most outputs that are faster as dot products than as a
	// strip that is mostly padding.
	maxLoose = 4
	// denseRows is how many rows are activated at a time, while still cached.
	denseRows = 64
	// scalarSlab is the width of a slab for the scalar form, which has no passes.
	scalarSlab = 256
)

// Packed holds a layer's weights and bias, laid out for Dense.
type Packed struct {
	in, out int
	// slabs hold the transposed weights of the first wide outputs. A slab is one
	// pass wide, so that a single row reads straight through memory.
	slabs []Matrix
	wide  int
	// loose holds the weights of the other outputs, a vector of inputs at a time.
	// The last vector ends with the inputs, and is zero where it overlaps.
	loose [][maxLoose]block
	// bias is followed by maxLoose zeros.
	bias []float32
	// turns counts the single rows that a large layer has been given.
	turns atomic.Uint32
}

// Pack copies w, which has out rows of in finite weights, and bias, which has
// out values or is nil.
func Pack(w, bias []float32, in, out int) *Packed {
	p := new(Packed)
	p.Repack(w, bias, in, out)
	return p
}

// Repack is Pack into p, which may be the zero Packed. It allocates only to grow.
func (p *Packed) Repack(w, bias []float32, in, out int) {
	mustMatch(len(w), in*out)
	p.in, p.out, p.wide = in, out, out
	p.slabs, p.loose = p.slabs[:0], p.loose[:0]
	if loose := out % stripWidth; loose > 0 && loose <= maxLoose && in >= lanes {
		p.wide -= loose
		p.loose = zeroed(p.loose, roundUp(in, lanes)/lanes)
	}
	for j := 0; j < p.wide; {
		cols := min(p.wide-j, scalarSlab)
		if vectorized {
			cols = passWidth(p.wide - j)
		}
		p.slabs = slices.Grow(p.slabs, 1)[:len(p.slabs)+1]
		slab := &p.slabs[len(p.slabs)-1]
		slab.reshape(in, cols, roundUp(cols, stripWidth))
		slab.Copy(View(w[j*in:][:cols*in], in).T())
		j += cols
	}
	for i, v := range w[p.wide*in:] {
		*p.looseWeight(i) = v
	}
	p.bias = zeroed(p.bias, out+maxLoose)
	if bias != nil {
		mustMatch(len(bias), out)
		copy(p.bias, bias)
	}
}

// zeroed returns n zeros, in s if they fit.
func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// looseWeight finds the i-th weight of the loose outputs, counted row by row.
func (p *Packed) looseWeight(i int) *float32 {
	j, k := i/p.in, i%p.in
	n := k / lanes
	return &p.loose[n][j][k-min(n*lanes, p.in-lanes)]
}

// Unpack returns the weights and bias, as Pack took them, in new slices.
func (p *Packed) Unpack() (w, bias []float32) {
	w = make([]float32, p.in*p.out)
	left := w
	for _, slab := range p.slabs {
		View(left[:slab.cols*p.in], p.in).Copy(slab.T())
		left = left[slab.cols*p.in:]
	}
	for i := range left {
		left[i] = *p.looseWeight(i)
	}
	return w, slices.Clone(p.bias[:p.out])
}

// These set the wide and the loose outputs of some rows, before activation.
var (
	denseWide  = denseWideScalar
	denseLoose = denseLooseScalar
)

// Dense sets each row of dst to act(w·row + bias) for the same row of x.
func (p *Packed) Dense(dst, x []float32, act Activation) {
	rows := 1
	if len(x) != p.in {
		rows = len(x) / p.in
	}
	mustMatch(len(x), rows*p.in)
	mustMatch(len(dst), rows*p.out)
	for lo := 0; lo < rows; lo += denseRows {
		n := min(denseRows, rows-lo)
		dst, x := dst[lo*p.out:][:n*p.out], x[lo*p.in:][:n*p.in]
		if p.wide < p.out {
			denseLoose(p, dst, x)
		}
		if p.wide > 0 {
			denseWide(p, dst, x, n)
		}
		act.Apply(dst)
	}
}

func denseWideScalar(p *Packed, dst, x []float32, rows int) {
	j := 0
	for _, slab := range p.slabs {
		mulScalar(Matrix{dst[j:], rows, slab.cols, p.out, 1, false}, Matrix{x, rows, p.in, p.in, 1, false},
			slab, Matrix{p.bias[j:], 1, slab.cols, 0, 1, false})
		j += slab.cols
	}
}

func denseLooseScalar(p *Packed, dst, x []float32) {
	for ; len(x) > 0; dst, x = dst[p.out:], x[p.in:] {
		var s0, s1, s2, s3 float32
		for n := range p.loose {
			w := &p.loose[n]
			for i, v := range (*block)(x[min(n*lanes, p.in-lanes):]) {
				s0, s1, s2, s3 = s0+v*w[0][i], s1+v*w[1][i], s2+v*w[2][i], s3+v*w[3][i]
			}
		}
		bias := p.bias[p.wide:]
		copy(dst[p.wide:p.out], []float32{s0 + bias[0], s1 + bias[1], s2 + bias[2], s3 + bias[3]})
	}
}
