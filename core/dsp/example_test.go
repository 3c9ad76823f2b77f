package dsp_test

import (
	"fmt"
	"math"

	"github.com/spindle-eeg/spindle/core/dsp"
)

func ExampleSpectrum() {
	const rate = 250
	alpha := make([]float32, 2*rate)
	for i := range alpha {
		alpha[i] = float32(20 * math.Sin(2*math.Pi*10.5*float64(i)/rate))
	}
	power := make([]float32, 3)
	dsp.NewSpectrum(rate, len(alpha), []float64{4, 8, 13, 30}).Power(power, alpha)
	fmt.Println(power[1] > 10*power[0], power[1] > 10*power[2])
	// Output: true true
}
