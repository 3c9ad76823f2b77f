package kernel

import (
	"math"
	"slices"
	"testing"
)

// A Chain must give the bits that its layers give one by one, after Gather has moved them.
func TestChain(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		for _, widths := range [][]int{{1, 1}, {7, 7, 3}, {20, 16, 2}, {45, 29, 12, 13, 5}, {70, 82, 33, 16}, {33, 128, 17}} {
			// Large inputs give scores beyond softmaxReach.
			for _, scale := range []float32{0.01, 100, float32(math.NaN())} {
				x := noise(1, widths[0])
				for i := range x {
					x[i] *= scale
				}
				checkChain(t, widths, x)
			}
		}
	})
}

func randomLayers(widths ...int) (layers []*Packed) {
	for i, out := range widths[1:] {
		w := noise(2, widths[i]*out)
		for j := range w {
			w[j] /= 4
		}
		layers = append(layers, Pack(w, noise(3, out), widths[i], out))
	}
	return layers
}

func checkChain(t *testing.T, widths []int, x []float32) {
	layers, act := randomLayers(widths...), LeakyReLU(0.25)
	apart := func() [][]float32 {
		values := [][]float32{x}
		for i, p := range layers {
			values = append(values, make([]float32, p.out))
			if i == len(layers)-1 {
				p.Dense(values[i+1], values[i], Identity)
			} else {
				p.Dense(values[i+1], values[i], act)
			}
		}
		return values[1:]
	}
	same := func(a, b []float32) bool { return slices.Compare(a, b) == 0 } // It takes NaN for NaN.
	want := apart()
	if Gather(layers); !slices.EqualFunc(apart(), want, same) {
		t.Errorf("%v: Gather changed the outputs", widths)
	}
	chain, hidden := NewChain(layers, act)
	dst := fenced(t, make([]float32, widths[len(layers)]))
	for _, softmax := range []bool{false, true} {
		if softmax {
			Softmax(want[len(hidden)], len(dst))
		}
		ran := chain.Run(dst, fenced(t, x), softmax)
		if ran != (vectorized && avx512) || ran && !slices.EqualFunc(append(hidden, dst), want, same) {
			t.Errorf("%v, softmax %v: ran %v and gave %v and %v, want %v", widths, softmax, ran, hidden, dst, want)
		}
	}
}

func TestChainDeclines(t *testing.T) {
	for name, c := range map[string]struct {
		widths []int
		act    Activation
		rows   int
	}{
		"a wide layer":    {[]int{4, maxDotted + 1, 4}, Identity, 1},
		"too many layers": {slices.Repeat([]int{4}, maxLinks+2), Identity, 1},
		"a sigmoid":       {[]int{4, 4, 4}, Sigmoid, 1},
		"a batch":         {[]int{4, 4, 4}, Identity, 2},
		"no rows":         {[]int{4, 4, 4}, Identity, 0},
	} {
		chain, hidden := NewChain(randomLayers(c.widths...), c.act)
		if chain.Run(make([]float32, 4*c.rows), noise(1, 4*c.rows), true) || len(hidden) != len(c.widths)-2 {
			t.Errorf("with %s it ran, or gave %d hidden rows", name, len(hidden))
		}
	}
}
