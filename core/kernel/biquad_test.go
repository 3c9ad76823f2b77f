package kernel

import (
	"math"
	"slices"
	"testing"
)

var testSections = []Section{{0.9, -1.8, -1.7, 0.8}, {0.2, 0.4, -0.4, 0.2}}

func TestCascadeFollowsTheDifferenceEquation(t *testing.T) {
	const frames = 40
	eachForm(t, func(t *testing.T) {
		for _, channels := range awkward[1:14] {
			x := fenced(t, noise(1, frames*channels))
			want := make([]float64, len(x))
			for i, v := range x {
				want[i] = float64(v)
			}
			for _, s := range testSections {
				for c := range channels {
					var x1, x2, y1, y2 float64
					for i := c; i < len(want); i += channels {
						y := s.B0*want[i] + s.B1*x1 + s.B0*x2 - s.A1*y1 - s.A2*y2
						x1, x2, y1, y2, want[i] = want[i], x1, y, y1, y
					}
				}
			}
			c, got := NewCascade(testSections, channels), fenced(t, make([]float32, len(x)))
			c.Filter(got[:7*channels], x[:7*channels])
			c.Filter(got[7*channels:], x[7*channels:])
			near(t, got, 1e-6, func(i int) float64 { return want[i] })
		}
	})
}

func TestCascadeStateStaysNormalInSilence(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		c, x := NewCascade(testSections, wideLanes), make([]float32, 10000*wideLanes)
		copy(x, noise(1, wideLanes))
		c.Filter(x, slices.Clone(x))
		for _, z := range c.state {
			for _, v := range slices.Concat(z.z1[:], z.z2[:]) {
				if math.Abs(v) < 1e-300 {
					t.Fatalf("the state fell to %g", v)
				}
			}
		}
		if last := x[len(x)-1]; last != 0 {
			t.Errorf("silence came out as %g", last)
		}
	})
}
