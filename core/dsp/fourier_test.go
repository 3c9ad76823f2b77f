package dsp

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"
)

func TestFourierAgreesWithGonum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		length := 1 + random.IntN(1<<(2+random.IntN(10)))
		size := []int{FourierSize(length), 2 << math.Ilogb(float64(length))}[random.IntN(2)]
		end := 1 + random.IntN(size/2+1)
		first := random.IntN(end)
		taper, window, padded := Tukey(length, 0.3), make([]float32, length), make([]float64, size)
		for i := range window {
			window[i] = float32(random.NormFloat64())
			padded[i] = float64(window[i]*taper[i]) / math.Sqrt(float64(size))
		}
		got := make([]float32, 2*(end-first))
		NewFourier(taper, size, first, end).Transform(got, window)
		windows := 1 + random.IntN(BankWindows)
		bank, lane := NewFourierBank(taper, size, first, end, windows), random.IntN(windows)
		for i := range windows {
			bank.Load(i, taper)
		}
		bank.Load(lane, window)
		banked := bank.Transform(windows)
		for i, want := range fourier.NewFFT(size).Coefficients(nil, padded)[first:end] {
			if z := complex128(complex(got[2*i], got[2*i+1])); cmplx.Abs(z-want) > 3e-6 {
				t.Fatalf("bin %d of %d samples in %d is %v, want %v", first+i, length, size, z, want)
			}
			row := 2 * slices.Index(bank.Bins(), i)
			if z := complex128(complex(banked.Row(row)[lane], banked.Row(row + 1)[lane])); cmplx.Abs(z-want) > 3e-6 {
				t.Fatalf("in a bank of %d, bin %d of %d samples in %d is %v, want %v", windows, first+i, length, size, z, want)
			}
		}
	}
}
