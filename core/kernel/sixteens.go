package kernel

const (
	// lanes16 is the number of floats in an AVX-512 register.
	lanes16 = 16
	// mostInFours is the most outputs that are faster four at a time than padded to sixteen.
	mostInFours = 12
)

// A sixteens holds a layer as AVX-512 reads it: straight through, and with little padding.
//
// For each sixteen outputs it has their weights and then their biases. A step of
// weights is four vectors. It takes four inputs, and quarter q of its vector i is for
// output 4q+i, so that two rounds of adding neighbours leave the sums in order.
// The last outputs, if they are few, are plain dot products, four at a time: a
// step takes sixteen inputs, and has a vector for each of those outputs.
// Either way, the steps for the last vector of inputs come first.
type sixteens struct {
	weights []float32
	in, out int
}

// start returns the index of the weights of output j, a multiple of sixteen.
func (s *sixteens) start(j int) int { return j * (roundUp(s.in, 4) + 1) }

// link returns the layer of count outputs from output j, a multiple of sixteen.
func (s *sixteens) link(j, count int, slope float32) link {
	return link{weights: &s.weights[s.start(j)], in: s.in, out: count, slope: slope}
}

// end returns the index after the sixteen outputs from j.
func (s *sixteens) end(j int) int {
	if left := s.out - j; left <= mostInFours {
		return s.start(j) + left*roundUp(s.in, lanes16) + lanes16
	}
	return s.start(j + lanes16)
}

func (s *sixteens) pack(w, bias []float32, in, out int) {
	s.in, s.out = in, out
	// A step of one output is read as four vectors, which reach two past the biases.
	s.weights = zeroedLines(s.weights, s.end((out-1)&^(lanes16-1))+2*lanes16)
	s.move(w, false)
	for j := 0; j < out; j += lanes16 {
		copy(s.weights[s.end(j)-lanes16:s.end(j)], bias[j:])
	}
}

// move copies w into the packed weights or, to unpack, the other way.
func (s *sixteens) move(w []float32, unpack bool) {
	whole := (s.in - 1) &^ (lanes16 - 1)
	for j := range s.out {
		first, quarter := j&^(lanes16-1), j%lanes16/4
		at, run, step := s.start(first)+j%4*lanes16+4*quarter, 4, 4*lanes16
		if s.out-first <= mostInFours {
			at, run = s.start(first)+j%4*lanes16+4*quarter*roundUp(s.in, lanes16), lanes16
			step = min(4, s.out-j&^3) * lanes16
		}
		row := w[j*s.in:][:s.in]
		for _, part := range [2][]float32{row[whole:], row[:whole]} {
			for k := 0; k < len(part); k, at = k+run, at+step {
				n := min(run, len(part)-k)
				to, from := s.weights[at:at+n], part[k:k+n]
				if unpack {
					to, from = from, to
				}
				if n == 4 { // Most runs are, and a call would take longer than they do.
					*(*[4]float32)(to) = [4]float32(from)
				} else {
					copy(to, from)
				}
			}
		}
	}
}
