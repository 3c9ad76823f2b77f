package kernel

// An Activation is applied to each output of Dense.
type Activation struct{}

// Identity leaves outputs as they are.
var Identity Activation

// Packed is a layer's weights and bias, laid out for Dense.
type Packed struct {
	in, out int
	w, bias []float32
}

// Pack copies w, which has out rows of in weights, and bias, which may be nil.
func Pack(w, bias []float32, in, out int) *Packed {
	p := &Packed{in, out, append([]float32(nil), w...), make([]float32, out)}
	copy(p.bias, bias)
	return p
}

// Dense sets each row of dst to act(w·row + bias) for the same row of x.
func (p *Packed) Dense(dst, x []float32, _ Activation) {
	for r := range len(x) / p.in {
		for j := range p.out {
			dst[r*p.out+j] = p.bias[j] + dot(x[r*p.in:][:p.in], p.w[j*p.in:][:p.in])
		}
	}
}
