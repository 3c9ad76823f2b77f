package kernel

import (
	"slices"
	"unsafe"
)

const (
	// maxDotted is the most outputs for which a layer is all dot products. A wider
	// one is faster as slabs, which share each input among a batch and skip zeros.
	maxDotted = 128
	// sparseWeights is the fewest for which a narrow layer that fills its slabs gains
	// more by skipping zeros than it pays to find them.
	sparseWeights = 1 << 14
	// denseRows is how many rows are activated at a time, while still cached.
	denseRows = 64
	// cachedWeights take 16 KB, half of the smallest data cache.
	cachedWeights = 4096
	// scalarSlab is the width of a slab for the scalar form, which has no passes.
	scalarSlab = 256
)

// Packed holds a layer's weights and bias, laid out for Dense.
type Packed struct {
	in, out int
	// sparse says that about half of the inputs will be zero.
	sparse bool
	// slabs hold the transposed weights of the first wide outputs. A slab is one
	// pass wide, so that a single row reads straight through memory.
	slabs []Matrix
	wide  int
	// The other outputs are dot products, eight at a time and then four.
	eights, fours dots
	// With AVX-512, a narrow layer is all here instead.
	sixteens sixteens
	// bias is followed by four zeros.
	bias []float32
}

// Pack copies w, which has out rows of in finite weights, and bias, which has
// out values or is nil.
func Pack(w, bias []float32, in, out int) *Packed {
	p := new(Packed)
	p.Repack(w, bias, in, out)
	return p
}

// PackSparse is Pack for a layer that follows a ReLU, and so meets many zeros.
func PackSparse(w, bias []float32, in, out int) *Packed {
	p := &Packed{sparse: true}
	p.Repack(w, bias, in, out)
	return p
}

// Repack is Pack into p, which may be the zero Packed. It allocates only to grow.
func (p *Packed) Repack(w, bias []float32, in, out int) {
	mustMatch(len(w), in*out)
	p.bias = zeroed(p.bias, out+4)
	if bias != nil {
		mustMatch(len(bias), out)
		copy(p.bias, bias)
	}
	p.in, p.out, p.wide, p.sixteens.weights = in, out, out, p.sixteens.weights[:0]
	eights, dotted := 0, 0
	switch left := out % stripWidth; {
	case p.sparse && out%passWidth == 0 && in*out >= sparseWeights:
	case vectorized && avx512 && out <= maxDotted && in*out > 0:
		p.wide = 0
		p.sixteens.pack(w, p.bias[:out], in, out)
	case in < lanes:
	case vectorized && out <= maxDotted && in >= 2*lanes:
		p.wide, eights, dotted = 0, out&^7, out
	case left <= 4: // They would fill little of a strip.
		p.wide, dotted = out-left, left
	}
	p.slabs = p.slabs[:0]
	width := scalarSlab
	if vectorized {
		width = passWidth
	}
	for j := 0; j < p.wide; j += width {
		cols := min(p.wide-j, width)
		p.slabs = slices.Grow(p.slabs, 1)[:len(p.slabs)+1]
		slab := &p.slabs[len(p.slabs)-1]
		slab.reshape(in, cols, roundUp(cols, stripWidth))
		slab.Copy(View(w[j*in:][:cols*in], in).T())
	}
	p.eights.pack(w, in, p.wide, eights, 8)
	p.fours.pack(w, in, p.wide+eights, dotted-eights, 4)
}

// Gather moves what the narrow layers read into one allocation, in the order
// that a row reads it, so that the processor fetches ahead from layer to layer.
func Gather(layers []*Packed) {
	var parts []*[]float32
	for _, p := range layers {
		if len(p.sixteens.weights) > 0 {
			parts = append(parts, &p.sixteens.weights)
		} else {
			parts = append(parts, &p.bias, &p.eights.weights, &p.fours.weights)
		}
	}
	size := 0
	for _, part := range parts {
		size += roundUp(len(*part), cacheLine)
	}
	room := zeroedLines(nil, size)
	for _, part := range parts {
		n := copy(room, *part)
		*part, room = room[:n:n], room[roundUp(n, cacheLine):]
	}
}

// zeroedLines is zeroed, from the start of a cache line.
func zeroedLines(s []float32, n int) []float32 {
	if cap(s) < n {
		return aligned(make([]float32, n+cacheLine))[:n]
	}
	return zeroed(s, n)
}

// zeroed returns n zeros, in s if they fit.
func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// Unpack returns the weights and bias, as Pack took them, in new slices.
func (p *Packed) Unpack() (w, bias []float32) {
	w = make([]float32, p.in*p.out)
	left := w
	for _, slab := range p.slabs {
		View(left[:slab.cols*p.in], p.in).Copy(slab.T())
		left = left[slab.cols*p.in:]
	}
	unpack := func(packed, plain []float32) { copy(plain, packed) }
	p.eights.pair(w, p.in, unpack)
	p.fours.pair(w, p.in, unpack)
	if len(p.sixteens.weights) > 0 {
		p.sixteens.move(w, true)
	}
	return w, slices.Clone(p.bias[:p.out])
}

// A dots holds the weights of some outputs that are taken as dot products, a group
// at a time, so that each vector of inputs is loaded once for the group.
//
// A group has a step for each vector of inputs, with that vector's weights for
// each output in turn. The first step takes the last inputs, and its weights are
// zero where it overlaps the others, which start from the first input.
type dots struct {
	weights []float32
	// They are count outputs from first. A step has group outputs.
	first, count, steps, group int
}

func (d *dots) pack(w []float32, in, first, count, group int) {
	d.first, d.count, d.steps, d.group = first, count, roundUp(in, lanes)/lanes, group
	if count == 0 {
		return
	}
	// The room after the last step keeps a pointer to its end within the slice.
	d.weights = zeroedLines(d.weights, roundUp(count, group)*d.steps*lanes+group*lanes)
	d.pair(w, in, func(packed, plain []float32) { copy(packed, plain) })
}

// pair gives visit each run of packed weights, with the same run of w.
func (d *dots) pair(w []float32, in int, visit func(packed, plain []float32)) {
	step := d.group * lanes
	for j := range d.count {
		row, packed := w[(d.first+j)*in:][:in], d.weights[j/d.group*d.steps*step+j%d.group*lanes:]
		whole := (d.steps - 1) * lanes
		visit(packed[lanes-(in-whole):lanes], row[whole:])
		for n := range d.steps - 1 {
			visit(packed[(n+1)*step:][:lanes], row[n*lanes:][:lanes])
		}
	}
}

var (
	// denseWide sets the wide outputs of some rows.
	denseWide = denseWideScalar
	// denseEights sets count outputs of a row, from output j, and ends in a leaky
	// ReLU of the given slope. It has only a vector form.
	denseEights func(p *Packed, dst, x *float32, j, count int, slope float32)
	// denseFours does the same for a row's last outputs.
	denseFours = denseFoursScalar
)

// Dense sets each row of dst to act(w·row + bias) for the same row of x.
func (p *Packed) Dense(dst, x []float32, act Activation) {
	if len(x) != p.in || len(dst) != p.out || p.wide > 0 || act.curve > leaky {
		p.denseRows(dst, x, act)
		return
	}
	// A live window through a narrow layer takes little longer than these calls.
	if len(p.sixteens.weights) > 0 {
		l := p.sixteens.link(0, p.out, act.slope)
		runLinks(&l, 1, &dst[0], &x[0], false)
	}
	if p.eights.count > 0 {
		denseEights(p, &dst[0], &x[0], 0, p.eights.count, act.slope)
	}
	if p.fours.count > 0 {
		denseFours(p, &dst[0], &x[0], act.slope)
	}
}

func (p *Packed) denseRows(dst, x []float32, act Activation) {
	rows := len(x) / p.in
	mustMatch(len(x), rows*p.in)
	mustMatch(len(dst), rows*p.out)
	slope := Identity.slope
	if p.wide == 0 && act.curve == leaky {
		slope, act = act.slope, Identity
	}
	// So many outputs have weights that stay in the smallest cache for all the rows.
	cached := max(cachedWeights/p.in&^7, 8)
	for lo := 0; lo < rows; lo += denseRows {
		n := min(denseRows, rows-lo)
		dst, x := dst[lo*p.out:][:n*p.out], x[lo*p.in:][:n*p.in]
		if p.wide > 0 {
			denseWide(p, dst, x, n)
		}
		for j, count := 0, max(2*cached&^(lanes16-1), lanes16); j < p.out && len(p.sixteens.weights) > 0; j += count {
			l := p.sixteens.link(j, min(count, p.out-j), slope)
			for i := range n {
				runLinks(&l, 1, &dst[i*p.out+j], &x[i*p.in], false)
			}
		}
		for j := 0; j < p.eights.count; j += cached {
			for i := range n {
				denseEights(p, &dst[i*p.out], &x[i*p.in], j, min(cached, p.eights.count-j), slope)
			}
		}
		for i := 0; i < n && p.fours.count > 0; i++ {
			denseFours(p, &dst[i*p.out], &x[i*p.in], slope)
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

// denseFoursScalar has one group, since the scalar form is faster on slabs.
func denseFoursScalar(p *Packed, row, inputs *float32, slope float32) {
	d, dst, x := &p.fours, unsafe.Slice(row, p.out), unsafe.Slice(inputs, p.in)
	var s0, s1, s2, s3 float32
	for n, at := 0, p.in-lanes; n < d.steps; n, at = n+1, n*lanes {
		w := (*[4 * lanes]float32)(d.weights[n*4*lanes:])
		for i, v := range (*block)(x[at:]) {
			s0, s1, s2, s3 = s0+v*w[i], s1+v*w[lanes+i], s2+v*w[2*lanes+i], s3+v*w[3*lanes+i]
		}
	}
	bias := p.bias[d.first:]
	copy(dst[d.first:], []float32{s0 + bias[0], s1 + bias[1], s2 + bias[2], s3 + bias[3]})
	leakScalar(dst[d.first:], slope)
}
