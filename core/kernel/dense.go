package kernel

import "slices"

const (
	// slabWidth is the most outputs whose weights are stored together. It keeps
	// the rows of a wide layer from lying a page apart.
	slabWidth = 256
	// maxLoose is the most outputs that are faster as dot products than as a
	// strip that is mostly padding.
	maxLoose = 4
	// denseRows is how many rows are activated at a time, while still cached.
	denseRows = 64
)

// Packed holds a layer's weights and bias, laid out for Dense.
type Packed struct {
	in, out int
	// slabs hold the transposed weights of all but the loose outputs.
	slabs []Matrix
	// loose holds the weights of the last few outputs, as they were given.
	loose []float32
	bias  []float32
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
	p.in, p.out = in, out
	if loose := out % stripWidth; loose <= maxLoose {
		out -= loose
	}
	count := roundUp(out, slabWidth) / slabWidth
	p.slabs = slices.Grow(p.slabs[:0], count)[:count]
	for n := range p.slabs {
		slab, cols := &p.slabs[n], min(slabWidth, out-n*slabWidth)
		slab.reshape(in, cols)
		slab.Copy(View(w[n*slabWidth*in:][:cols*in], in).T())
	}
	p.loose = append(p.loose[:0], w[out*in:]...)
	p.bias = slices.Grow(p.bias[:0], p.out)[:p.out]
	clear(p.bias)
	if bias != nil {
		mustMatch(len(bias), p.out)
		copy(p.bias, bias)
	}
}

// Unpack returns the weights and bias, as Pack took them, in new slices.
func (p *Packed) Unpack() (w, bias []float32) {
	w = make([]float32, p.in*p.out)
	left := w
	for _, slab := range p.slabs {
		View(left[:slab.cols*p.in], p.in).Copy(slab.T())
		left = left[slab.cols*p.in:]
	}
	copy(left, p.loose)
	return w, slices.Clone(p.bias)
}

// Dense sets each row of dst to act(w·row + bias) for the same row of x.
func (p *Packed) Dense(dst, x []float32, act Activation) {
	if len(x) == p.in {
		mustMatch(len(dst), p.out)
		p.denseRow(dst, x)
		act.Apply(dst)
		return
	}
	rows := len(x) / p.in
	mustMatch(len(x), rows*p.in)
	mustMatch(len(dst), rows*p.out)
	for lo := 0; lo < rows; lo += denseRows {
		hi := min(lo+denseRows, rows)
		y := dst[lo*p.out : hi*p.out]
		p.denseBlock(y, x[lo*p.in:hi*p.in], hi-lo)
		act.Apply(y)
	}
}

func (p *Packed) denseRow(dst, x []float32) {
	copy(dst, p.bias)
	for n := range p.slabs {
		addProduct(dst[n*slabWidth:][:p.slabs[n].cols], x, 1, p.slabs[n])
	}
	p.looseOutputs(dst, x)
}

func (p *Packed) denseBlock(dst, x []float32, rows int) {
	for n, slab := range p.slabs {
		mul(Matrix{dst[n*slabWidth:], rows, slab.cols, p.out, 1, false},
			Matrix{x, rows, p.in, p.in, 1, false},
			slab,
			Matrix{p.bias[n*slabWidth:], 1, slab.cols, 0, 1, false})
	}
	for i := 0; i < rows && len(p.loose) > 0; i++ {
		p.looseOutputs(dst[i*p.out:][:p.out], x[i*p.in:][:p.in])
	}
}

func (p *Packed) looseOutputs(dst, x []float32) {
	for j, w := p.out-1, p.loose; len(w) > 0; j, w = j-1, w[:len(w)-p.in] {
		dst[j] = p.bias[j] + dot(x, w[len(w)-p.in:])
	}
}
