package quant

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func eachKernel[T interface{ Run(string, func(T)) bool }](t T, f func(T, *kernel)) {
	t.Run("scalar", func(t T) { f(t, scalar) })
	if k := vectorKernel(); k != nil {
		t.Run("vector", func(t T) { f(t, k) })
	}
}

// noise returns values from -4 to 4 that are the same on every machine.
func noise(seed uint64, n int) []float32 {
	rng := rand.New(rand.NewPCG(seed, uint64(n)))
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(rng.IntN(1<<23)-1<<22) / (1 << 20)
	}
	return x
}

func mustQuantize(t testing.TB, w, bias []float32, in, out int) Layer {
	t.Helper()
	l, err := Quantize(w, bias, in, out)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func run(l Layer, k *kernel, act Activation, x []float32) []float32 {
	const fence = 12345
	n := len(x) / l.In * l.Out
	dst := slices.Repeat([]float32{fence}, n+1)
	if pack(l, k).NewRunner(act).Dense(dst[:n], x); dst[n] != fence {
		panic("a write landed past the destination")
	}
	return dst[:n]
}

// contract follows the package's documentation, rounding by way of float64.
func contract(l Layer, alpha float32, x []float32) (y []float32) {
	times := func(a, b float32) float32 { return float32(float64(a) * float64(b)) }
	for row := range slices.Chunk(x, l.In) {
		top := max(slices.Max(row), -slices.Min(row), 0x1p-100)
		for j := range l.Out {
			var sum int64
			for k, v := range row {
				sum += int64(l.Weights[j*l.In+k]) * int64(math.RoundToEven(float64(times(v, 127/top))))
			}
			v := times(float32(sum), times(top/127, l.Scales[j])) + l.Bias[j]
			if v < 0 {
				v = times(v, alpha) + 0
			}
			y = append(y, v)
		}
	}
	return y
}

func mustBeIdentical(t *testing.T, got, want []float32) {
	t.Helper()
	for i := range want {
		if math.Float32bits(got[i]) != math.Float32bits(want[i]) {
			t.Fatalf("output %d of %d is %g, want %g", i, len(want), got[i], want[i])
		}
	}
}

func TestKernelsKeepTheContract(t *testing.T) {
	eachKernel(t, func(t *testing.T, k *kernel) {
		for _, in := range []int{1, 7, 15, 16, 17, 31, 32, 33, 64, 178, 1000} {
			for _, out := range []int{1, 3, 4, 5, 6, 8, 82} {
				l, x := mustQuantize(t, noise(1, in*out), noise(2, out), in, out), noise(3, 5*in)
				for i := range in {
					x[i], x[in+i], x[2*in+i] = 0, x[in+i]*1e-36, x[2*in+i]*1e30
				}
				for _, alpha := range []float32{0, 0.3, 1} {
					mustBeIdentical(t, run(l, k, LeakyReLU(alpha), x), contract(l, alpha, x))
				}
				if got := pack(l, k).Layer(); !reflect.DeepEqual(got, l) {
					t.Fatalf("%d×%d: the layer changed in packing", in, out)
				}
			}
		}
	})
}

func TestHalvesGoToEven(t *testing.T) {
	eachKernel(t, func(t *testing.T, k *kernel) {
		l := Layer{2, 1, []int8{0, 1}, []float32{1}, []float32{0}}
		got := run(l, k, Identity, []float32{127, 0.5, 127, 1.5, 127, 2.5, 127, -2.5, 127, -126.5})
		mustBeIdentical(t, got, []float32{0, 2, 2, -2, -126})
	})
}

func TestTheLargestSumsDoNotSaturate(t *testing.T) {
	weights := slices.Concat(slices.Repeat([]int8{127}, MaxInputs), slices.Repeat([]int8{-127}, MaxInputs))
	l := Layer{MaxInputs, 2, weights, []float32{1, 1}, []float32{0, 0}}
	x := slices.Concat(slices.Repeat([]float32{127}, MaxInputs), slices.Repeat([]float32{-127}, MaxInputs))
	const most = 127 * 127 * MaxInputs
	eachKernel(t, func(t *testing.T, k *kernel) {
		mustBeIdentical(t, run(l, k, Identity, x), []float32{most, -most, -most, most})
	})
}

// The checksum holds the other architectures to the same bits, tables included.
func TestEveryMachineGivesTheSameBits(t *testing.T) {
	l := mustQuantize(t, noise(1, 3*1001), noise(2, 1001), 3, 1001)
	eachKernel(t, func(t *testing.T, k *kernel) {
		sum := crc32.NewIEEE()
		for _, act := range []Activation{Identity, LeakyReLU(0), LeakyReLU(0.1), Sigmoid, Tanh} {
			if err := binary.Write(sum, binary.LittleEndian, run(l, k, act, noise(3, 3*8))); err != nil {
				t.Fatal(err)
			}
		}
		if got := sum.Sum32(); got != 0x0cf2bd68 {
			t.Errorf("checksum %#x", got)
		}
	})
}

func TestCurves(t *testing.T) {
	for x := float32(-20); x < 20; x += 0.003 {
		y := []float32{x, x}
		Sigmoid.squash(y[:1])
		Tanh.squash(y[1:])
		if math.Abs(float64(y[0])-1/(1+math.Exp(-float64(x)))) > 1e-4 || math.Abs(float64(y[1])-math.Tanh(float64(x))) > 1e-4 {
			t.Fatalf("sigmoid and tanh of %g are %v", x, y)
		}
	}
}

func TestABadRowGivesNaNAndSparesTheNext(t *testing.T) {
	l := mustQuantize(t, noise(1, 40*5), nil, 40, 5)
	eachKernel(t, func(t *testing.T, k *kernel) {
		for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			for _, act := range []Activation{LeakyReLU(0), Tanh} {
				x := noise(2, 2*40)
				x[37] = float32(bad)
				y := run(l, k, act, x)
				if slices.ContainsFunc(y[:5], func(v float32) bool { return !math.IsNaN(float64(v)) }) {
					t.Errorf("%v gave %v", bad, y[:5])
				}
				mustBeIdentical(t, y[5:], run(l, k, act, x[40:]))
			}
		}
	})
}

func TestQuantizeErrsByHalfAStep(t *testing.T) {
	const in, out = 50, 20
	w := noise(1, in*out)
	for i := range w {
		w[i] *= float32(i / in * (i / in)) // Rows differ in size, and the first is zero.
	}
	l := mustQuantize(t, w, nil, in, out)
	for i, v := range l.Dequantize() {
		row := w[i/in*in:][:in]
		if step := largestMagnitude(row) / 126; math.Abs(float64(v-w[i])) > float64(step)/2 {
			t.Fatalf("weight %d went from %g to %g", i, w[i], v)
		}
		if math.Float32bits(l.Scales[i/in])<<16 != 0 {
			t.Fatalf("scale %g is not a bfloat16", l.Scales[i/in])
		}
	}
}

func TestCalibrationKeepsTheMeanOutput(t *testing.T) {
	const in, rows = 200, 500
	w, x := noise(1, in), noise(2, in*rows)
	var want float64
	for i := range x {
		x[i] += 10
		want += float64(x[i]) * float64(w[i%in]) / rows
	}
	meanError := func(l Layer) (mean float64) {
		for _, y := range run(l, chosen, Identity, x) {
			mean += float64(y) / rows
		}
		return math.Abs(mean - want)
	}
	l := mustQuantize(t, w, nil, in, 1)
	before := meanError(l)
	if err := l.Calibrate(w, x); err != nil {
		t.Fatal(err)
	}
	if after := meanError(l); after > before/5 {
		t.Errorf("the mean error went from %g to %g", before, after)
	}
}

func TestBadLayersAreRefused(t *testing.T) {
	one, nan := []float32{1}, []float32{float32(math.NaN())}
	for want, l := range map[string]Layer{
		"0 inputs":     {0, 1, nil, one, one},
		"3 weights":    {2, 1, []int8{1, 2, 3}, one, one},
		"0 scales":     {1, 1, []int8{1}, nil, one},
		"NaN":          {1, 1, []int8{1}, nan, one},
		"-128":         {1, 1, []int8{-128}, one, one},
		"up to 131072": {MaxInputs + 1, 1, make([]int8, MaxInputs+1), one, one},
	} {
		if _, err := Pack(l); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if _, err := Quantize(nan, nil, 1, 1); err == nil {
		t.Error("a NaN weight was quantized")
	}
}

func BenchmarkDense(b *testing.B) {
	eachKernel(b, func(b *testing.B, k *kernel) {
		for _, s := range [][2]int{{178, 82}, {784, 256}, {50, 60}, {178, 5389}} {
			in, out := s[0], s[1]
			r := pack(mustQuantize(b, noise(1, in*out), nil, in, out), k).NewRunner(Identity)
			x, dst := noise(2, in), make([]float32, out)
			b.Run(fmt.Sprintf("%dx%d", in, out), func(b *testing.B) {
				for b.Loop() {
					r.Dense(dst, x)
				}
			})
		}
	})
}
