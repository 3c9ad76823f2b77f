package dsp

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/spindle-eeg/spindle/core/internal/reference"
	"github.com/spindle-eeg/spindle/core/testenv"
)

func noise(n int, offset, size float64) []float32 {
	random := rand.New(rand.NewPCG(1, 2))
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(offset + size*random.NormFloat64())
	}
	return x
}

func tone(n int, hz, rate float64) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(math.Sin(2 * math.Pi * hz * float64(i) / rate))
	}
	return x
}

func worstDifference(a, b []float32) (worst float64) {
	for i := range a {
		worst = max(worst, math.Abs(float64(a[i]-b[i])))
	}
	return worst
}

func newTestFilter(channels int) *Filter {
	return NewFilter(slices.Concat(HighPass(2, 0.3, 250), LowPass(4, 80, 250), []Section{Notch(50, 2, 250)}), channels)
}

func resample(x []float32, from, to float64) (out []float32) {
	r, buffer := NewResampler(from, to, 1), make([]float32, 100)
	drain := func() {
		for n := r.Read(buffer); n > 0; n = r.Read(buffer) {
			out = append(out, buffer[:n]...)
		}
	}
	for len(x) > 0 {
		x = x[r.Write(x):]
		drain()
	}
	r.End()
	drain()
	return out
}

func TestAgreesWithSciPyBesideALargeOffset(t *testing.T) {
	x := noise(600, 100_000, 20)
	filtered := make([]float32, len(x))
	newTestFilter(1).Apply(filtered, x)
	reference.Check(t, "scipy", func(t *testing.T, want map[string][]float32) {
		for _, c := range []struct {
			name      string
			got       []float32
			tolerance float64 // float32 has steps of 0.008 at the offset
		}{{"filtered", filtered, 1e-4}, {"160", resample(x, 250, 160), 0.02}, {"256", resample(x, 250, 256), 0.02}} {
			if len(c.got) != len(want[c.name]) {
				t.Fatalf("%s: %d samples, and SciPy has %d", c.name, len(c.got), len(want[c.name]))
			}
			if d := worstDifference(c.got, want[c.name]); !(d <= c.tolerance) {
				t.Errorf("%s: differs from SciPy by %g µV", c.name, d)
			}
		}
	}, func(t *testing.T) (want map[string][]float32) {
		python, path := testenv.Python(t, "scipy"), filepath.Join(t.TempDir(), "signal.json")
		text, _ := json.Marshal(x)
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal(testenv.Run(t, python, "testdata/oracle.py", path), &want); err != nil {
			t.Fatal(err)
		}
		return want
	})
}

func TestFilterStartsWithoutATransient(t *testing.T) {
	f := newTestFilter(5)
	for _, offset := range []float32{180_000, -90_000} {
		x := slices.Repeat([]float32{offset, -offset, 0, 1, offset / 2}, 1000)
		f.Reset()
		f.Apply(x, slices.Clone(x))
		if worst := worstDifference(x, make([]float32, len(x))); !(worst < 1e-4) {
			t.Errorf("an offset of %g gave a transient of %g", offset, worst)
		}
	}
}

func TestResamplerKeepsThePassBandAndStopsAliases(t *testing.T) {
	for _, c := range [][2]float64{{250, 173.61}, {173.61, 256}, {2048, 160}, {256, 250}, {16000, 100}} {
		from, to := c[0], c[1]
		n, low := int(3*from), min(from, to)
		// middle leaves out the ends, where the tone is cut off.
		middle := func(x []float32) []float32 { return x[int(to):int(2*to)] }
		for _, hz := range []float64{1, 10, 0.46 * low} {
			got := resample(tone(n, hz, from), from, to)
			if d := worstDifference(middle(got), middle(tone(len(got), hz, to))); !(d < 5e-4) {
				t.Errorf("%g to %g Hz: a %g Hz tone is off by %g", from, to, hz, d)
			}
		}
		for hz := 0.54 * to; hz < from/2; hz *= 1.7 {
			got := middle(resample(tone(n, hz, from), from, to))
			if d := worstDifference(got, make([]float32, len(got))); !(d < 1.2e-4) {
				t.Errorf("%g to %g Hz: a %g Hz tone leaves an alias of %g", from, to, hz, d)
			}
		}
	}
}

func TestResamplerLeavesAFlatSignalFlat(t *testing.T) {
	got := resample(slices.Repeat([]float32{187_500}, 1000), 250, 173.61)
	if !slices.Equal(got, slices.Repeat([]float32{187_500}, 695)) {
		t.Errorf("%d samples from %g to %g", len(got), slices.Min(got), slices.Max(got))
	}
}

func TestSpectrumFindsATonesPower(t *testing.T) {
	power := make([]float32, 4)
	NewSpectrum(250, 500, []float64{0, 15, 25, 40, 100}).Power(power, tone(500, 20, 250))
	if math.Abs(float64(power[1])-0.5) > 0.01 || power[0] > 0.01 || power[3] > 1e-4 {
		t.Errorf("a tone of power 0.5 in the second band gave %v", power)
	}
}

func TestBurgRecoversAKnownProcess(t *testing.T) {
	x := noise(20000, 0, 1)
	for i := 2; i < len(x); i++ {
		x[i] += 1.2*x[i-1] - 0.5*x[i-2]
	}
	got := make([]float32, 4)
	NewBurg(len(x)).Reflections(got, x)
	if want := []float32{0.8, -0.5, 0, 0}; !(worstDifference(got, want) < 0.02) {
		t.Errorf("got %v, want %v", got, want)
	}
}
