package kernel

// maxLinks is the most layers in a Chain. They are held in place, since each
// pointer followed is a wait for memory when the caches are cold.
const maxLinks = 8

// A Chain takes one row through a network in a single call, which for a small
// network saves half the time. The zero Chain runs nothing.
type Chain struct {
	in, out, count int
	links          [maxLinks]link
}

// A link is a layer whose weights are sixteens. It ends in a leaky ReLU.
type link struct {
	// hidden takes the outputs of any layer but the last, in whole vectors.
	weights, hidden *float32
	in, out         int
	slope           float32
}

// NewChain joins layers, of which all but the last end in act, and returns the row
// that holds each of those layers' outputs. The Chain is zero unless this
// processor has a kernel for all the layers.
func NewChain(layers []*Packed, act Activation) (c Chain, hidden [][]float32) {
	last, size := len(layers)-1, 0
	for _, p := range layers[:last] {
		size += roundUp(p.out, lanes16)
	}
	room := zeroedLines(nil, size)
	for _, p := range layers[:last] {
		hidden, room = append(hidden, room[:p.out:p.out]), room[roundUp(p.out, lanes16):]
	}
	for i, p := range layers {
		if len(p.sixteens.weights) == 0 || act.curve > leaky || i == maxLinks {
			return Chain{}, hidden
		}
		c.links[i] = p.sixteens.link(0, p.out, Identity.slope)
		if i < last {
			mustMatch(p.out, layers[i+1].in)
			c.links[i].hidden, c.links[i].slope = &hidden[i][0], act.slope
		}
	}
	c.in, c.out, c.count = layers[0].in, layers[last].out, len(layers)
	return c, hidden
}

// Run sets dst to the last layer's outputs for x or, with softmax, to their
// Softmax. It does nothing, and returns false, unless x and dst are one row each.
func (c *Chain) Run(dst, x []float32, softmax bool) bool {
	if c.count == 0 || len(x) != c.in || len(dst) != c.out {
		return false
	}
	if done := runLinks(&c.links[0], c.count, &dst[0], &x[0], softmax); softmax && !done {
		softmaxRows(dst, len(dst))
	}
	return true
}
