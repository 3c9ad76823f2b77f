package quant

import (
	"os"
	"slices"
	"unsafe"
)

// A kernel is one form of the layer, with the layout of weights that it reads.
type kernel struct {
	// The inputs are rounded up to a multiple of span, and the outputs of group.
	span, group int
	// offset is added to each weight as it is stored, wrapping round.
	offset int8
	// place gives the index of the weight of output j and input k.
	place func(j, k, inputs int) int
	// dense does one row, up to and including the leaky ReLU.
	dense func(r *Runner, dst, x []float32)
}

var (
	scalar = &kernel{1, wordBytes, -128, placeScalar, denseScalar}
	chosen = choose()
)

func choose() *kernel {
	if k := vectorKernel(); k != nil && os.Getenv("SPINDLE_KERNEL") != "scalar" {
		return k
	}
	return scalar
}

// Packed holds a layer, laid out for this machine.
type Packed struct {
	kernel          *kernel
	in, out, padded int
	// These are padded with zeros to whole groups.
	weights      []int8
	scales, bias []float32
}

// Pack checks a layer, and copies it.
func Pack(l Layer) (*Packed, error) {
	if err := l.validate(); err != nil {
		return nil, err
	}
	return pack(l, chosen), nil
}

func pack(l Layer, k *kernel) *Packed {
	in, out := roundUp(l.In, k.span), roundUp(l.Out, k.group)
	p := &Packed{k, l.In, l.Out, in, make([]int8, in*out), make([]float32, out), make([]float32, out)}
	for i, w := range l.Weights {
		p.weights[k.place(i/l.In, i%l.In, l.In)] = w + k.offset
	}
	copy(p.scales, l.Scales)
	copy(p.bias, l.Bias)
	return p
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// view returns the whole Ts in s.
func view[T, E any](s []E) []T {
	var t T
	if uintptr(len(s))*unsafe.Sizeof(s[0]) < unsafe.Sizeof(t) {
		return nil // Even an unused pointer must have a whole T behind it.
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&s[0])), uintptr(len(s))*unsafe.Sizeof(s[0])/unsafe.Sizeof(t))
}

// Layer returns a copy of the layer, as Pack took it.
func (p *Packed) Layer() Layer {
	l := Layer{p.in, p.out, make([]int8, p.in*p.out), slices.Clone(p.scales[:p.out]), slices.Clone(p.bias[:p.out])}
	for i := range l.Weights {
		l.Weights[i] = p.weights[p.kernel.place(i/p.in, i%p.in, p.in)] - p.kernel.offset
	}
	return l
}

// A Runner holds the workspace for running one layer.
type Runner struct {
	layer      *Packed
	activation Activation
	// q is the row in int8, and x a row that is shorter than a span, both padded.
	q []int8
	x []float32
	// terms is the row as the scalar kernel reads it.
	terms []term
}

// NewRunner returns a runner for one goroutine, that ends with the given activation.
func (p *Packed) NewRunner(activation Activation) *Runner {
	return &Runner{p, activation, make([]int8, p.padded), make([]float32, p.kernel.span), make([]term, p.in+1)}
}

// Dense sets each row of dst to the layer's outputs for the same row of x.
func (r *Runner) Dense(dst, x []float32) {
	p := r.layer
	for ; len(x) >= p.in && len(dst) >= p.out; dst, x = dst[p.out:], x[p.in:] {
		p.kernel.dense(r, dst[:p.out], x[:p.in])
		if r.activation.half != 0 {
			r.activation.squash(dst[:p.out])
		}
	}
	if len(x) != 0 || len(dst) != 0 {
		panic("quant: the lengths of the input and output do not fit the layer")
	}
}
