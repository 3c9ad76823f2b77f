package entropy_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/spindle-eeg/spindle/core/entropy"
	"github.com/spindle-eeg/spindle/core/internal/reference"
	"github.com/spindle-eeg/spindle/core/testenv"
)

func ExampleOf() {
	fmt.Printf("%.3f\n", entropy.Of([]float32{0, 0, 1, 7}))
	// Output: 1.040
}

// layer returns the outputs of n leaky ReLUs.
func layer(n int, alpha float32) []float32 {
	rng := rand.New(rand.NewPCG(1, uint64(n)))
	x := make([]float32, n)
	for i := range x {
		v := float32(rng.NormFloat64())
		x[i] = max(v, alpha*v)
	}
	return x
}

func TestKnownValues(t *testing.T) {
	ramp := make([]float32, entropy.Bins)
	for i := range ramp {
		ramp[i] = float32(i)
	}
	inf := float32(math.Inf(1))
	for name, c := range map[string]struct {
		outputs []float32
		want    float64
	}{
		"empty":       {nil, 0},
		"constant":    {[]float32{3, 3, 3}, 0},
		"two values":  {slices.Repeat([]float32{-1e-20, 1e-20}, 1000), math.Ln2},
		"even":        {ramp, math.Log(entropy.Bins)},
		"top bin":     {[]float32{0, 0, 0.995, 1}, math.Ln2},
		"infinite":    {[]float32{0, 1, inf}, 0},
		"overflowing": {[]float32{-3e38, 3e38}, 0},
	} {
		if got := entropy.Of(c.outputs); math.Abs(float64(got)-c.want) > 1e-6 {
			t.Errorf("%s: got %g, want %g", name, got, c.want)
		}
	}
}

func TestNaNStillGivesANumber(t *testing.T) {
	for at := range 20 {
		x := layer(20, 1)
		x[at] = float32(math.NaN())
		if h := entropy.Of(x); !(h >= 0 && float64(h) <= math.Log(entropy.Bins)) {
			t.Errorf("NaN at %d gave %g", at, h)
		}
	}
}

func TestNothingAllocates(t *testing.T) {
	x := layer(1000, 0)
	if n := testing.AllocsPerRun(10, func() { entropy.Of(x) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestAgainstSciPy(t *testing.T) {
	var layers [][]float32
	for _, n := range []int{2, 7, 32, 82, 256, 5389} {
		layers = append(layers, layer(n, 0), layer(n, 0.1), layer(n, 1))
	}
	ask := func(t *testing.T) []float64 {
		input := filepath.Join(t.TempDir(), "layers.json")
		text, err := json.Marshal(layers)
		if err == nil {
			err = os.WriteFile(input, text, 0o600)
		}
		var want []float64
		if err == nil {
			err = json.Unmarshal(testenv.Run(t, testenv.Python(t, "numpy", "scipy"), "testdata/oracle.py", input), &want)
		}
		if err != nil {
			t.Fatal(err)
		}
		return want
	}
	reference.Check(t, "entropies", func(t *testing.T, want []float64) {
		for i, x := range layers {
			if got := entropy.Of(x); math.Abs(float64(got)-want[i]) > 1e-4 {
				t.Errorf("%d units: got %g, want %g", len(x), got, want[i])
			}
		}
	}, ask)
}

func BenchmarkOf(b *testing.B) {
	for _, n := range []int{32, 82, 256, 5389} {
		x := layer(n, 0)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				entropy.Of(x)
			}
		})
	}
}
