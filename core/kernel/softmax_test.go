package kernel

import (
	"math"
	"slices"
	"testing"
)

func TestSoftmax(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		for _, width := range awkward[1:] {
			x := noise(1, 3*width)
			for i := range width {
				x[i] += 1000 // The exponential of this overflows.
				x[width+i] *= softmaxReach / 2
			}
			p := fenced(t, x)
			Softmax(p, width)
			for at := 0; at < len(x); at += width {
				row := x[at:][:width]
				var total float64
				for _, v := range row {
					total += math.Exp(float64(v) - float64(row[0]))
				}
				near(t, p[at:][:width], 1e-6, func(i int) float64 { return math.Exp(float64(row[i])-float64(row[0])) / total })
				if Softmax(row, width); !slices.Equal(row, p[at:][:width]) {
					t.Fatalf("a row of %d differs alone", width)
				}
			}
		}
	})
}

func TestExtremes(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		for n := 2; n < 5*lanes; n++ {
			for at := range n {
				x := fenced(t, noise(1, n))
				x[at], x[(at+1)%n] = -9, 9
				if low, high := Extremes(x); low != -9 || high != 9 {
					t.Fatalf("%v gave %g and %g", x, low, high)
				}
			}
		}
	})
}

func TestSoftmaxOfScoresFarApart(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		p := []float32{0, 100, 100, 100, 0, 5, -29, 0, 0}
		Softmax(p, 3)
		near(t, p, 1e-7, func(i int) float64 { return []float64{0, 0.5, 0.5, 1, 0, 0, 0, 0.5, 0.5}[i] })
	})
}
