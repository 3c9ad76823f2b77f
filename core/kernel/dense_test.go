package kernel

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

// halfZero sets about half of x to zero, as a ReLU would.
func halfZero(x []float32) []float32 {
	for i, v := range x {
		x[i] = max(v, 0)
	}
	return x
}

func TestDense(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		for _, in := range []int{1, 7, 8, 12, 13, 16, 23, 32, 33, 41, 62, 257, 530} {
			for _, out := range []int{1, 2, 3, 4, 5, 8, 9, 11, 12, 13, 16, 20, 21, 82, 128, 129, 259, 270} {
				checkDense(t, in, out, noise(3, 9*in))
				checkDense(t, in, out, halfZero(noise(3, 5*in)))
			}
		}
		checkDense(t, 260, 64, halfZero(noise(3, 5*260)))
		for _, rows := range awkward {
			checkDense(t, 9, 23, noise(3, rows*9))
			checkDense(t, 40, 23, noise(3, rows*40))
		}
	})
}

// checkDense holds a batch against a naive loop, and each row alone against the batch.
func checkDense(t *testing.T, in, out int, x []float32) {
	rows, pack := len(x)/in, Pack
	if slices.Contains(x, 0) {
		pack = PackSparse
	}
	w, bias := noise(1, in*out), noise(2, out)
	p := pack(w, bias, in, out)
	x, dst := fenced(t, x), fenced(t, make([]float32, rows*out))
	p.Dense(dst, x, LeakyReLU(0.25))
	near(t, dst, 1e-4, func(n int) float64 {
		i, j := n/out, n%out
		z := float64(bias[j]) + naiveDot(x[i*in:][:in], w[j*in:][:in])
		return max(z, z/4)
	})
	single := fenced(t, make([]float32, out))
	for i := range rows {
		if p.Dense(single, x[i*in:][:in], LeakyReLU(0.25)); !slices.Equal(single, dst[i*out:][:out]) {
			t.Fatalf("%d×%d: row %d of %d differs alone", in, out, i, rows)
		}
	}
	if gotW, gotBias := p.Unpack(); !slices.Equal(gotW, w) || !slices.Equal(gotBias, bias) {
		t.Fatalf("%d×%d: Unpack differs", in, out)
	}
}

func TestRepackReusesStorage(t *testing.T) {
	p := Pack(noise(1, 40*300), noise(2, 300), 40, 300)
	w, x, dst := noise(3, 33*23), noise(4, 5*33), make([]float32, 5*23)
	if n := testing.AllocsPerRun(3, func() {
		p.Repack(w, nil, 33, 23)
		p.Dense(dst, x, Identity)
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
	near(t, dst, 1e-5, func(n int) float64 { return naiveDot(x[n/23*33:][:33], w[n%23*33:][:33]) })
}

func padded(values []float32, cols int) Matrix {
	m := NewMatrix(len(values)/cols, cols)
	m.Copy(View(values, cols))
	return m
}

func TestMulOfATransposeInParts(t *testing.T) {
	eachForm(t, func(t *testing.T) {
		for _, s := range [][3]int{{1, 1, 1}, {3, 2, 5}, {4, 32, 16}, {7, 300, 3}, {70, 5, 33}, {18, 9, 300}, {9, 600, 70}, {2, 257, 48}} {
			rows, depth, cols := s[0], s[1], s[2]
			a, b := View(fenced(t, noise(1, depth*rows)), rows), padded(noise(2, depth*cols), cols)
			whole := fenced(t, make([]float32, rows*cols))
			Mul(View(whole, cols), a.T(), b, Matrix{})
			near(t, whole, 1e-4, func(n int) (total float64) {
				for k := range depth {
					total += float64(a.Row(k)[n/cols]) * float64(b.Row(k)[n%cols])
				}
				return total
			})

			parts, cut := padded(noise(3, rows*cols), cols), depth/3
			Mul(parts, a.Slice(0, cut).T(), b.Slice(0, cut), Matrix{})
			Mul(parts, a.Slice(cut, depth).T(), b.Slice(cut, depth), parts)
			for i := range rows {
				if !slices.Equal(parts.Row(i), whole[i*cols:][:cols]) {
					t.Fatalf("%v: row %d differs when summed in parts", s, i)
				}
			}
		}
	})
}

func TestActivations(t *testing.T) {
	cases := map[Activation]func(float64) float64{
		Identity:       func(x float64) float64 { return x },
		LeakyReLU(0):   func(x float64) float64 { return max(x, 0) },
		LeakyReLU(0.3): func(x float64) float64 { return max(x, 0.3*x) },
		Sigmoid:        func(x float64) float64 { return 1 / (1 + math.Exp(-x)) },
		Tanh:           math.Tanh,
	}
	eachForm(t, func(t *testing.T) {
		for act, f := range cases {
			for _, n := range awkward {
				x := append(noise(1, n), -1000, -20, 20, 1000)
				y := fenced(t, x)
				act.Apply(y)
				near(t, y, 5e-7, func(i int) float64 { return f(float64(x[i])) })

				upstream := noise(2, len(x))
				delta := fenced(t, upstream)
				act.Backward(delta, y)
				near(t, delta, 1e-5, func(i int) float64 {
					const h = 1e-7
					return float64(upstream[i]) * (f(float64(x[i])+h) - f(float64(x[i])-h)) / (2 * h)
				})
			}
			nans := slices.Repeat([]float32{float32(math.NaN())}, lanes+1)
			if act.Apply(nans); nans[0] == nans[0] || nans[lanes] == nans[lanes] {
				t.Errorf("%v turned NaN into %v", act, nans)
			}
		}
	})
}

func BenchmarkDense(b *testing.B) {
	for _, s := range [][2]int{{178, 82}, {82, 3}, {784, 256}, {128, 128}, {178, 5389}, {7, 7}, {33, 33}, {246, 246}, {1000, 1000}} {
		in, out := s[0], s[1]
		p := Pack(noise(1, in*out), noise(2, out), in, out)
		for _, rows := range []int{1, 256} {
			x, dst := noise(3, rows*in), make([]float32, rows*out)
			b.Run(fmt.Sprintf("%dx%d/rows=%d", in, out, rows), func(b *testing.B) {
				for b.Loop() {
					p.Dense(dst, x, LeakyReLU(0))
				}
				b.ReportMetric(2*float64(b.N)*float64(rows*in*out)/float64(b.Elapsed()), "GFLOP/s")
			})
		}
	}
}
